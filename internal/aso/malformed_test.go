package aso_test

import (
	"cmp"
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"testing"

	"github.com/tenon-iac/tenon/internal/aso"
	"github.com/tenon-iac/tenon/internal/aso/manifest"
)

// madeUp is a value for a field. One in every slips of its parts has any type at all.
func madeUp(random *rand.Rand, f *aso.Field, slips int) any {
	odd := []any{nil, "", json.Number("1.5"), true, []any{nil}, map[string]any{"name": nil}, []any{[]any{}}}
	switch {
	case random.IntN(slips) == 0:
		return odd[random.IntN(len(odd))]
	case f.Child("armId") != nil:
		return map[string]any{"armId": groupID}
	case f.Type == aso.List:
		return []any{madeUp(random, f.Item, slips)}
	case f.Type == aso.Map:
		return map[string]any{"k": madeUp(random, f.Item, slips)}
	case f.Type == aso.Struct:
		fields := map[string]any{}
		for i, child := range f.Fields {
			if child.Required || random.IntN(5) == 0 {
				fields[child.Name] = madeUp(random, &f.Fields[i], slips)
			}
		}
		return fields
	}
	return map[aso.Type]any{aso.String: "text", aso.Integer: json.Number("1"), aso.Number: json.Number("1"), aso.Boolean: true}[f.Type]
}

// Each kind gets made-up specs, and answers from Azure that fit none of them.
func TestAnySpecEndsInACondition(t *testing.T) {
	w, random, puts := newWorld(t), rand.New(rand.NewPCG(21, 1)), 0
	w.Set = manifest.NewSet("default")
	w.intercept(func(r *http.Request) (int, string) {
		if r.URL.Query().Get("api-version") == "" {
			return 0, ""
		}
		if r.Method == http.MethodPut {
			puts++
		}
		return http.StatusOK, `{"name": "x", "tags": [1], "sku": "s", "identity": 3, "properties": {"subnets": [null, 2], "routes": {}, "state": []}}`
	})
	for _, k := range aso.Kinds() {
		for _, slips := range []int{5, 30, 1000} {
			version := k.Versions[random.IntN(len(k.Versions))]
			spec, _ := madeUp(random, k.Spec(version), slips).(map[string]any)
			o := &aso.Object{APIVersion: k.Group + "/" + version, Kind: k.Name, Spec: spec}
			o.Metadata.Namespace, o.Metadata.Name = "default", "x"
			w.objects[o.Key()] = o
			w.step(o.Key())
			w.step(o.Key())
			if o = w.objects[o.Key()]; cmp.Or(o.Status.Ready.Message, o.Status.ID) == "" {
				t.Errorf("%s has the status %+v", o.Key(), o.Status)
			}
			o.Metadata.DeletionTimestamp, o.Metadata.Finalizers, o.Status = "now", []string{aso.Finalizer}, aso.Status{}
			w.step(o.Key())
		}
	}
	if puts < 50 {
		t.Errorf("only %d specs were good enough to be sent", puts)
	}
}
