package change

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/schema"
)

// CheckPlan lists the ways in which a provider's planned state is not a plan
// for config. A provider may choose the computed attributes that config leaves
// unset, and may keep a prior value that it finds equivalent to the configured
// one. The errors are of type cty.PathError, and quote no values.
func CheckPlan(b *schema.Block, prior, config, planned cty.Value) []error {
	return asErrors(checkPlannedObject(b, prior, config, planned))
}

func checkPlannedObject(b *schema.Block, prior, config, planned cty.Value) []fault {
	if !present(config) || !present(planned) {
		return checkPresence(config, planned)
	}
	old := func(name string) cty.Value {
		if !present(prior) {
			return prior
		}
		return prior.GetAttr(name)
	}
	var faults []fault
	for name, a := range b.Attributes {
		found := checkPlannedAttribute(a, old(name), config.GetAttr(name), planned.GetAttr(name))
		faults = append(faults, inAttribute(name, a.Sensitive, found)...)
	}
	for name, n := range b.Blocks {
		found := checkPlannedNested(n, old(name), config.GetAttr(name), planned.GetAttr(name))
		faults = append(faults, inAttribute(name, false, found)...)
	}
	return faults
}

// checkPresence judges two values of which at least one is null or unknown.
func checkPresence(config, planned cty.Value) []fault {
	switch {
	case config.IsNull() && !planned.IsNull():
		return faultHere("a value is planned, but the configuration has none")
	case planned.IsNull() && !config.IsNull():
		return faultHere("null is planned, but the configuration has a value")
	case config.IsKnown() && !planned.IsKnown():
		return faultHere("an unknown value is planned, but the configured value is known")
	case planned.IsKnown() && !config.IsKnown():
		return faultHere("a known value is planned, but the configured value is unknown")
	default:
		return nil
	}
}

func checkPlannedAttribute(a *schema.Attribute, prior, config, planned cty.Value) []fault {
	switch {
	case a.WriteOnly && !planned.IsNull():
		return faultHere("a value is planned for a write-only attribute, which must be null")
	case a.WriteOnly, a.Computed && (config.IsNull() || !a.Optional):
		return nil
	case config.IsNull() && !planned.IsNull():
		return faultHere("a value is planned for an attribute that is neither configured nor computed")
	case config.IsNull():
		return nil
	case a.Nested == nil && alike(config, planned), present(prior) && equal(prior, planned):
		return nil
	case a.Nested != nil:
		return checkPlannedNested(a.Nested, prior, config, planned)
	case present(config) && present(planned):
		return faultHere("the planned value is neither the configured value nor the prior one")
	default:
		return checkPresence(config, planned)
	}
}

func checkPlannedNested(n *schema.Nested, prior, config, planned cty.Value) []fault {
	switch {
	case holdsOne(n):
		return checkPlannedObject(n.Block, prior, config, planned)
	case !present(config) || !present(planned):
		return checkPresence(config, planned)
	case !planned.CanIterateElements():
		return faultHere("the planned value is not a collection")
	case n.Nesting == schema.SetOf:
		return checkPlannedSet(config, planned)
	case config.LengthInt() != planned.LengthInt():
		return faultHere(fmt.Sprintf("%d elements are planned, but the configuration has %d", planned.LengthInt(), config.LengthInt()))
	}
	var faults []fault
	for key, object := range config.Elements() {
		found := checkPlannedObject(n.Block, memberOrNull(prior, key), object, memberOrNull(planned, key))
		faults = append(faults, inElement(config, key, found)...)
	}
	return faults
}

// checkPlannedSet can say little. A provider may normalise any argument, so
// planned members cannot be paired with configured ones, and may even merge.
func checkPlannedSet(config, planned cty.Value) []fault {
	if planned.LengthInt() > config.LengthInt() || planned.LengthInt() == 0 && config.LengthInt() > 0 {
		return faultHere(fmt.Sprintf("%d elements are planned, but the configuration has %d", planned.LengthInt(), config.LengthInt()))
	}
	for _, object := range planned.Elements() {
		if !object.IsKnown() && config.IsWhollyKnown() {
			return faultHere("an unknown element is planned, but the configured elements are known")
		}
	}
	return nil
}

// alike reports whether two values are equal, and unknown in the same places.
// Providers may drop what is known about an unknown value.
func alike(a, b cty.Value) bool {
	switch {
	case !present(a) || !present(b):
		return a.IsKnown() == b.IsKnown() && a.IsNull() == b.IsNull()
	case schema.RawEquals(a, b):
		return true
	default:
		return !a.IsWhollyKnown() && unrefined(a).RawEquals(unrefined(b))
	}
}

func unrefined(v cty.Value) cty.Value {
	v, _ = cty.Transform(v, func(_ cty.Path, v cty.Value) (cty.Value, error) {
		if !v.IsKnown() {
			return cty.UnknownVal(v.Type()), nil
		}
		return v, nil
	})
	return v
}
