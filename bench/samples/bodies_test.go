package main

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/tenon-iac/tenon/internal/aso/manifest"
)

func TestOnlyGeneratedPartsMayDiffer(t *testing.T) {
	j := newJudge(manifest.NewSet("default"), []put{{id: "/groups/rg/things/thing"}})
	for _, c := range []struct {
		recorded, sent string
		equal          bool
	}{
		{`{"id": "/things/asotestabcdef"}`, `{"id": "/things/thing"}`, true},
		{`{"id": "/things/asotestabcdef"}`, `{"id": "/things/unknown"}`, false},
		{`{"id": "/things/asotestabcdef"}`, `{"id": "/others/thing"}`, false},
		{`{"word": "{PASSWORD}"}`, `{"word": "` + password + `"}`, true},
		{`{"tags": null}`, `{}`, false},
		{`{}`, `{"tags": {}}`, false},
		{`{"list": [1, 2]}`, `{"list": [2, 1]}`, false},
		{`{"count": 1}`, `{"count": {"a": 1}}`, false},
	} {
		var recorded, sent any
		if err := errors.Join(json.Unmarshal([]byte(c.recorded), &recorded), json.Unmarshal([]byte(c.sent), &sent)); err != nil {
			t.Fatal(err)
		}
		if found := j.differences("", recorded, sent); (found == nil) != c.equal {
			t.Errorf("%s and %s: %v", c.recorded, c.sent, found)
		}
	}
}
