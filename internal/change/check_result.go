package change

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/schema"
)

// CheckResult lists the ways in which actual, a later plan or the result of an
// apply, contradicts what planned knew. The errors are of type cty.PathError,
// and quote no values.
func CheckResult(b *schema.Block, planned, actual cty.Value) []error {
	return asErrors(checkObject(b, planned, actual))
}

// checkObject follows the schema only to learn what is sensitive.
func checkObject(b *schema.Block, planned, actual cty.Value) []fault {
	if !present(planned) || !present(actual) || !b.HasSensitive() {
		return checkValue(planned, actual)
	}
	var faults []fault
	for name, a := range b.Attributes {
		found := checkNested(a.Nested, planned.GetAttr(name), actual.GetAttr(name))
		faults = append(faults, inAttribute(name, a.Sensitive, found)...)
	}
	for name, n := range b.Blocks {
		faults = append(faults, inAttribute(name, false, checkNested(n, planned.GetAttr(name), actual.GetAttr(name)))...)
	}
	return faults
}

func checkNested(n *schema.Nested, planned, actual cty.Value) []fault {
	switch {
	case n == nil || n.Nesting == schema.SetOf || !present(planned) || !present(actual):
		return checkValue(planned, actual)
	case holdsOne(n):
		return checkObject(n.Block, planned, actual)
	default:
		return checkElements(planned, actual, func(planned, actual cty.Value) []fault {
			return checkObject(n.Block, planned, actual)
		})
	}
}

func checkValue(planned, actual cty.Value) []fault {
	ty := planned.Type()
	switch {
	case !planned.IsKnown():
		return checkRange(planned, actual)
	case !actual.IsKnown():
		return faultHere("was known, but is now unknown")
	case planned.IsNull() && actual.IsNull():
		return nil
	case planned.IsNull():
		return faultHere("was null, but now has a value")
	case actual.IsNull():
		return faultHere("had a value, but is now null")
	case ty.IsSetType() && actual.Type().IsSetType():
		return checkSet(planned, actual)
	case planned.CanIterateElements():
		return checkElements(planned, actual, checkValue)
	case !planned.RawEquals(actual):
		return faultHere("has a different value than was planned")
	default:
		return nil
	}
}

// checkRange holds actual to what was known about an unknown value.
func checkRange(planned, actual cty.Value) []fault {
	switch {
	case actual.Type() != cty.DynamicPseudoType && actual.Type().TestConformance(planned.Type()) != nil:
		return faultHere("has a different type than was planned")
	case actual.IsKnown() && planned.Range().Includes(actual).RawEquals(cty.False):
		return faultHere("is outside the range of values that was planned")
	default:
		return nil
	}
}

func checkElements(planned, actual cty.Value, check func(planned, actual cty.Value) []fault) []fault {
	if !sameKind(planned.Type(), actual.Type()) {
		return faultHere("has a different type than was planned")
	}
	if planned.LengthInt() != actual.LengthInt() {
		return lengthFault(planned, actual)
	}
	var faults []fault
	if planned.Type().IsObjectType() {
		// Going by the type spares sorting the names of every object.
		for name := range planned.Type().AttributeTypes() {
			if !actual.Type().HasAttribute(name) {
				return faultHere("has other attributes than were planned")
			}
			faults = append(faults, inAttribute(name, false, check(planned.GetAttr(name), actual.GetAttr(name)))...)
		}
		return faults
	}
	for key, element := range planned.Elements() {
		now, ok := member(actual, key)
		if !ok {
			return faultHere("has other keys than were planned")
		}
		faults = append(faults, inElement(planned, key, check(element, now))...)
	}
	return faults
}

func sameKind(a, b cty.Type) bool {
	return a.IsListType() && b.IsListType() || a.IsMapType() && b.IsMapType() ||
		a.IsTupleType() && b.IsTupleType() || a.IsObjectType() && b.IsObjectType()
}

func lengthFault(planned, actual cty.Value) []fault {
	return faultHere(fmt.Sprintf("had %d elements, but now has %d", planned.LengthInt(), actual.LengthInt()))
}

// checkSet allows a set to shrink, as members may turn out to be equal once known.
func checkSet(planned, actual cty.Value) []fault {
	if actual.LengthInt() > planned.LengthInt() {
		return lengthFault(planned, actual)
	}
	before, after := schema.Slice(planned), schema.Slice(actual)
	explained := make([]bool, len(after))
	for i := range before {
		j := searchFrom(i, len(after), func(j int) bool { return checkValue(before[i], after[j]) == nil })
		if j < 0 {
			return faultHere("lacks an element that was planned")
		}
		explained[j] = true
	}
	for j := range after {
		if !explained[j] && searchFrom(j, len(before), func(i int) bool { return checkValue(before[i], after[j]) == nil }) < 0 {
			return faultHere("has an element that was not planned")
		}
	}
	return nil
}

// searchFrom finds an index below n that matches, or -1. It begins at start,
// since two versions of a set are mostly in the same order.
func searchFrom(start, n int, match func(int) bool) int {
	for offset := range n {
		if i := (start + offset) % n; match(i) {
			return i
		}
	}
	return -1
}
