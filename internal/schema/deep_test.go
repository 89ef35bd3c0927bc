package schema

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/zclconf/go-cty/cty"
)

var rowType = cty.Object(map[string]cty.Type{
	"name": cty.String, "size": cty.Number, "on": cty.Bool, "tags": cty.Map(cty.String),
	"ports": cty.List(cty.Number), "zones": cty.Set(cty.String), "pair": cty.Tuple([]cty.Type{cty.String, cty.Bool}),
})

// randomValue makes a value of a type. One part in odds is null, unknown or marked; the outermost has size elements.
func randomValue(r *rand.Rand, ty cty.Type, size, odds int) cty.Value {
	switch r.IntN(odds) {
	case 0:
		return cty.NullVal(ty)
	case 1:
		return cty.UnknownVal(ty)
	case 2:
		return randomValue(r, ty, size, odds).Mark(Sensitive)
	}
	// The last two have one CRC-32.
	texts := []string{"", "a", "B", "10", "é", "\x00", "\"", "世", "plumless", "buckeroo"}
	text := func() string { return texts[r.IntN(len(texts))] }
	switch {
	case ty == cty.String:
		return cty.StringVal(text() + text())
	case ty == cty.Number:
		// The large ones are alike in the ten digits that cty sorts by.
		return cty.NumberFloatVal([]float64{-1, 0.5, 9, 10, 1e15, 1e15 + 1}[r.IntN(6)])
	case ty == cty.Bool:
		return cty.BoolVal(r.IntN(2) == 0)
	case ty.IsTupleType():
		return cty.TupleVal([]cty.Value{randomValue(r, ty.TupleElementType(0), size, odds), randomValue(r, ty.TupleElementType(1), size, odds)})
	case ty.IsObjectType():
		attributes := map[string]cty.Value{}
		for _, name := range slices.Sorted(maps.Keys(ty.AttributeTypes())) {
			attributes[name] = randomValue(r, ty.AttributeType(name), size, odds)
		}
		return cty.ObjectVal(attributes)
	case ty.IsMapType():
		return cty.MapVal(map[string]cty.Value{text(): randomValue(r, ty.ElementType(), size, odds)})
	}
	elements := make([]cty.Value, size)
	for i := range elements {
		elements[i] = randomValue(r, ty.ElementType(), 1+r.IntN(2), odds)
	}
	if ty.IsSetType() {
		return cty.SetVal(elements)
	}
	return cty.ListVal(elements)
}

func TestLargeSetsAreSortedWithoutCty(t *testing.T) {
	for _, ty := range []cty.Type{cty.String, rowType, cty.List(cty.Number)} {
		set := randomValue(rand.New(rand.NewPCG(1, 2)), cty.Set(ty), 200, 1<<30)
		got, ok := SortedMembers(set)
		if !ok {
			t.Fatalf("cty lays out or orders its sets differently now, and large sets of %s have become slow", ty.FriendlyName())
		}
		if !slices.EqualFunc(got, set.AsValueSlice(), cty.Value.RawEquals) {
			t.Errorf("got %#v, want %#v", got, set)
		}
	}
}

func TestDeepQuestionsAreAnsweredAsByCty(t *testing.T) {
	rows := cty.Set(rowType)
	types := []cty.Type{rows, cty.Set(cty.String), cty.Set(cty.Number), cty.Map(rows), cty.Tuple([]cty.Type{rowType, rows}), cty.Object(map[string]cty.Type{"rows": rows, "n": cty.Number})}
	for seed := range uint64(72) {
		ty, odds := types[seed%6], []int{8, 60, 400, 3000}[seed/6%4]
		value := func(seed uint64, size int) cty.Value {
			return randomValue(rand.New(rand.NewPCG(seed, 0)), ty, size, odds)
		}
		v := value(seed, 24)
		if WhollyKnown(v) != v.IsWhollyKnown() || ContainsMarked(v) != v.ContainsMarked() || HasMarkDeep(v, Sensitive) != v.HasMarkDeep(Sensitive) {
			t.Errorf("seed %d: a wrong answer about %#v", seed, v)
		}
		plain, _ := v.UnmarkDeep()
		for _, other := range []cty.Value{value(seed, 24), value(seed, 25), value(seed+1, 24), plain} {
			if RawEquals(v, other) != v.RawEquals(other) {
				t.Errorf("seed %d: a wrong comparison of %#v and %#v", seed, v, other)
			}
		}
		if ty.IsSetType() && plain.IsKnown() && !plain.IsNull() && !slices.EqualFunc(Slice(plain), plain.AsValueSlice(), cty.Value.RawEquals) {
			t.Errorf("seed %d: a wrong order of %#v", seed, plain)
		}
	}
}
