package main

import (
	"encoding/json"
	"fmt"
	"reflect"
	"testing"
)

func TestVersionsMergeIntoNamesAndShapes(t *testing.T) {
	const text = `{"version": %[1]q, "rootUrl": "https://shop.googleapis.com/",
		"auth": {"oauth2": {"scopes": {"https://www.googleapis.com/auth/cloud-platform": {}}}},
		"resources": {"carts": {"methods": {"create": {"id": "shop.carts.create", "httpMethod": "POST", "path": "%[1]s/{+parent}/carts",
			"parameters": {"parent": {"location": "path", "pattern": "^projects/[^/]+$"}, "cartId": {"location": "query", "description": "Required. Its ID."}},
			"request": {"$ref": "Cart"}}}}},
		"schemas": {"Cart": {"properties": {
			"owner": {"type": "string", "description": "Required. Immutable. Whose it is."},
			"state": {"type": "string", "enum": ["OPEN"], "readOnly": true},
			%[2]q: {"type": "array", "items": {"type": "string", "format": "int64"}, "description": "Required. Input only. Text."}}}}}`
	var documents []document
	for version, field := range map[string]string{"v1": "items", "v1beta1": "things", "v1alpha": "ideas"} {
		var d document
		if err := json.Unmarshal(fmt.Appendf(nil, text, version, field), &d); err != nil {
			t.Fatal(err)
		}
		documents = append(documents, d)
	}
	want := map[string][]string{"shop/1": {
		"M\tPOST\tprojects/*/carts\tcreate\tCart\t\tcartId!",
		"S\tCart\titems [l i\towner s r\tstate e o OPEN\tthings [l i",
	}}
	if got := tables(documents); !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}
