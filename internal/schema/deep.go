package schema

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// These functions answer as cty's own do. Those sort every set and every object's
// names on their way through a value, which a question of yes or no does not need.

// Holds reports whether a value or any part of it matches. It visits the parts in no order.
func Holds(v cty.Value, match func(cty.Value) bool) bool { return holds(v, true, match) }

func holds(v cty.Value, inSets bool, match func(cty.Value) bool) bool {
	if match(v) {
		return true
	}
	v, _ = v.Unmark()
	switch ty := v.Type(); {
	case !v.IsKnown() || v.IsNull() || !v.CanIterateElements() || ty.IsSetType() && !inSets:
		return false
	case ty.IsObjectType():
		for name := range ty.AttributeTypes() {
			if holds(v.GetAttr(name), inSets, match) {
				return true
			}
		}
		return false
	}
	if members, ok := unsorted(v); ok {
		return slices.ContainsFunc(members, func(m member) bool { return holds(m.value, inSets, match) })
	}
	for it := v.ElementIterator(); it.Next(); {
		if _, element := it.Element(); holds(element, inSets, match) {
			return true
		}
	}
	return false
}

// WhollyKnown is v.IsWhollyKnown().
func WhollyKnown(v cty.Value) bool {
	return !holds(v, true, func(part cty.Value) bool { return !part.IsKnown() })
}

// ContainsMarked is v.ContainsMarked(). A set bears the marks of its members, so it is not entered.
func ContainsMarked(v cty.Value) bool { return holds(v, false, cty.Value.IsMarked) }

// HasMarkDeep is v.HasMarkDeep(mark).
func HasMarkDeep(v cty.Value, mark any) bool {
	return holds(v, false, func(part cty.Value) bool { return part.HasMark(mark) })
}

// RawEquals is a.RawEquals(b).
func RawEquals(a, b cty.Value) bool {
	settled := func(v cty.Value) bool { return v.IsKnown() && !v.IsNull() }
	if !settled(a) || !settled(b) || !hasSetOfStructures(a.Type()) {
		return a.RawEquals(b)
	}
	if !a.Type().Equals(b.Type()) || !a.HasSameMarks(b) {
		return false
	}
	a, _ = a.Unmark()
	b, _ = b.Unmark()
	if a.Type().IsObjectType() || a.Type().IsMapType() {
		return maps.EqualFunc(a.AsValueMap(), b.AsValueMap(), RawEquals)
	}
	return a.LengthInt() == b.LengthInt() && slices.EqualFunc(Slice(a), Slice(b), RawEquals)
}

func hasSetOfStructures(ty cty.Type) bool {
	switch {
	case ty.IsSetType():
		return !ty.ElementType().IsPrimitiveType()
	case ty.IsCollectionType():
		return hasSetOfStructures(ty.ElementType())
	case ty.IsTupleType():
		return slices.ContainsFunc(ty.TupleElementTypes(), hasSetOfStructures)
	case ty.IsObjectType():
		for _, attribute := range ty.AttributeTypes() {
			if hasSetOfStructures(attribute) {
				return true
			}
		}
	}
	return false
}
