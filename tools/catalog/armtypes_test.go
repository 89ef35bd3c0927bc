package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestARMTableJoinsShapesWithTheSDK(t *testing.T) {
	home := filepath.Join(t.TempDir(), "go-azure-sdk", "resource-manager", "shop", "2020-01-01", "carts")
	method := func(verb, statuses, path string) string {
		return "\n\tModel *Cart\nfunc (ctx context.Context, id CartId, input Cart) {\nExpectedStatusCodes: []int{" + statuses +
			"},\nHttpMethod: http.Method" + verb + ",\nPath: " + path + ",\n"
	}
	if err := os.MkdirAll(home, 0o700); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"id_cart.go":       "func (id CartId) ID() string {\n\tfmtString := \"/subscriptions/%s/providers/A.Shop/carts/%s\"",
		"constants.go":     "\tStateOpen State = \"Open\"\n\tStateReady State = \"Ready\"\n",
		"model_cart.go":    "type Cart struct {\n\tId *string `json:\"id,omitempty\"`\n\tProperties Props `json:\"properties\"`\n}",
		"model_props.go":   "type Props struct {\n\tOwner string `json:\"owner\"`\n\tNote *string `json:\"note,omitempty\"`\n\tState *State `json:\"state,omitempty\"`\n}",
		"method_get.go":    method("Get", "http.StatusOK", "id.ID()"),
		"method_create.go": method("Put", "http.StatusCreated", "id.ID()"),
		"method_empty.go":  method("Post", "http.StatusNoContent", `fmt.Sprintf("%s/emptyOut", id.ID())`),
	} {
		if err := os.WriteFile(filepath.Join(home, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	sdk, err := readSDK(home)
	if err != nil {
		t.Fatal(err)
	}
	lines, err := armTable(map[string]armShape{"carts": {
		Name: "A.Shop/carts", ShapeOf: "2025-01-01", Required: []string{"properties.owner", "properties.note"},
		ReadOnly: map[string]string{"properties.state": "string"},
	}}, sdk)
	want := "a.shop/carts\t" + `{"Name":"A.Shop/carts","Required":["properties.owner"],"RequiredSince":"2020-01-01",` +
		`"ReadOnly":{"properties.state":"string"},"Values":{"properties.state":["Open","Ready"]},"Statuses":{"PUT":[201],"emptyout":[204]}}`
	if got := strings.Join(lines, "\n"); err != nil || got != want {
		t.Errorf("got %s, %v", got, err)
	}
}
