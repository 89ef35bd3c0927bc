package azure

import (
	"strings"
	"testing"
	"time"

	"github.com/tenon-iac/tenon/internal/catalog/armtypes"
)

func TestRowsHoldValidJSONAndNameTypesThatExist(t *testing.T) {
	set, seen := newKindSet(), map[string]bool{}
	resource := doc{"id": subscriptionID + `/resourceGroups/g/providers/A.B/c/na"me`}
	for _, k := range rowKinds() {
		key := strings.ToLower(k.name)
		if _, listed := armtypes.Find(key); seen[key] || !listed && !k.unshaped && !set.mayExist(key) {
			t.Errorf("%s has two rows, or is no type", k.name)
		}
		seen[key] = true
		if err := (doc{}).fill(expand(k.defaults, resource, time.Time{})); err != nil {
			t.Errorf("%s: %v", k.name, err)
		}
		for below, body := range k.brings {
			expand(body, resource, time.Time{})
			if set.named(key+"/"+below[:strings.Index(below, "/")]) == nil {
				t.Errorf("%s brings %s, which is no type", k.name, below)
			}
		}
		for _, content := range k.documents {
			expand(content, resource, time.Time{})
		}
	}
}
