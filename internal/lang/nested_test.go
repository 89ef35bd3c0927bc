package lang

import (
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
)

func TestNestedLoopsAreLimited(t *testing.T) {
	const cube = "[for a in range(1000) : [for b in range(1000) : [for c in range(1000) : c]]]"
	for text, refused := range map[string]bool{
		"[for a in range(500) : [for b in range(500) : b]]": false,
		"[for a in range(501) : [for b in range(500) : b]]": true,
		cube:                        true,
		"try(" + cube + ", [])":     true,
		"can(" + cube + ")":         true,
		"false ? " + cube + " : []": true,
		"{ for a in range(1000) : a => { for b in range(1000) : b => b } }":                 true,
		"[for a in range(1000) : [for b in range(1000) : b] if a > 0]":                      true,
		"[for a in range(1000) : (a > 0 ? [for b in range(1000) : b] : [])]":                true,
		"[for a in range(1000) : flatten([for b in range(30) : [for c in range(30) : c]])]": true,
		"[for a in range(1000) : concat([0], [for b in range(1000) : b])]":                  true,
		// No loop makes these elements.
		"[for a in range(251) : concat([for b in [1] : b], range(1000))]":  false,
		"[for a in range(251) : a < 0 ? [for b in [1] : b] : range(1000)]": false,
		// The first element says nothing of the others.
		"[for a in range(1000) : [for b in range(1000) : b] if a == 0]":               false,
		"[for a in range(1000) : [for b in range(a == 0 ? 1000 : 1) : b]]":            false,
		"[for a in range(251) : [for b in range(1000) : b if a == 0]]":                false,
		"[for a in range(251) : { for b in range(1000) : (a == 0 ? b : 0) => b... }]": false,
	} {
		var c Compiler
		_, diags := c.Expr(parse(t, text)).Value(functions.Bind(nil, nil))
		if diags.HasErrors() != refused || refused && (len(diags) != 1 || !strings.Contains(diags.Error(), "250,000")) {
			t.Errorf("%s: got %v", text, diags)
		}
	}
}

func TestForEachIsLimited(t *testing.T) {
	many := make([]cty.Value, MaxInstances+1)
	for i := range many {
		many[i] = cty.True
	}
	if _, _, problem := (Repetition{Repeat: ForEach, Sequences: true}).instances(cty.TupleVal(many)); problem != overLimit {
		t.Errorf("got %q", problem)
	}
}
