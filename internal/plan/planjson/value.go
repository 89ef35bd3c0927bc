package planjson

import (
	"encoding/json"
	"math/big"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/schema"
)

// known is a value as a JSON document. What is unknown is left out of objects,
// and is null elsewhere.
func known(v cty.Value) any {
	v, _ = v.Unmark()
	switch t := v.Type(); {
	case v.IsNull() || !v.IsKnown():
		return nil
	case t == cty.String:
		return v.AsString()
	case t == cty.Bool:
		return v.True()
	case t == cty.Number:
		return number(v.AsBigFloat())
	case !v.CanIterateElements():
		return nil
	}
	return mirror(v, known, func(element cty.Value, _ any) bool { return element.IsKnown() })
}

func number(f *big.Float) any {
	if f.IsInf() {
		return f.String() // JSON has no such number
	}
	if n, accuracy := f.Int64(); accuracy == big.Exact {
		return json.Number(strconv.FormatInt(n, 10))
	}
	return json.Number(f.Text('f', -1))
}

// unknowns has the shape of a value, with true wherever that is unknown.
func unknowns(v cty.Value) any {
	if v, _ = v.Unmark(); !v.IsKnown() || v.IsNull() || !v.CanIterateElements() {
		return !v.IsKnown()
	}
	return mirror(v, unknowns, unlessFalse)
}

// sensitivity has the shape of a value, with true wherever that is sensitive.
func sensitivity(v cty.Value) any {
	switch {
	case v.IsMarked() || v.IsNull() || !v.CanIterateElements():
		return v.IsMarked()
	case v.IsKnown():
		return mirror(v, sensitivity, unlessFalse)
	case isKeyed(v.Type()):
		return struct{}{}
	}
	return []any{}
}

func unlessFalse(_ cty.Value, converted any) bool { return converted != false }

func isKeyed(t cty.Type) bool { return t.IsObjectType() || t.IsMapType() }

// mirror converts each element of a collection. Arrays keep them all, and
// objects those that keep says.
func mirror(v cty.Value, convert func(cty.Value) any, keep func(element cty.Value, converted any) bool) any {
	if !isKeyed(v.Type()) {
		array := make([]any, 0, v.LengthInt())
		for _, element := range schema.Elements(v) {
			array = append(array, convert(element))
		}
		return array
	}
	object := map[string]any{}
	for key, element := range v.Elements() {
		if converted := convert(element); keep(element, converted) {
			object[key.AsString()] = converted
		}
	}
	return object
}
