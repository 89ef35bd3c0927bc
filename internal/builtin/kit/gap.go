package kit

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/provider"
)

// Gap is a name that a configuration or a state uses and a built-in provider does not implement.
type Gap struct {
	// Name is dotted for one in a nested block, and "" if there is no gap.
	Name string
	// Certain says that the provider would fail. Otherwise it might, or would do less than the plugin.
	Certain bool
}

// Or is the first of two gaps, unless only the second is certain.
func (g Gap) Or(other Gap) Gap {
	if g.Name == "" || other.Certain && !g.Certain {
		return other
	}
	return g
}

// Gaps is a provider that can tell beforehand what it would not serve. Its methods
// work before Configure. They take values as written: without marks, unconverted,
// and with only the arguments that are there. A type that it lacks has no gaps.
type Gaps interface {
	Schemas() provider.Schemas
	GapInSettings(written cty.Value) Gap
	GapInArguments(mode addr.Mode, typeName string, written cty.Value) Gap
	GapInResult(mode addr.Mode, typeName, attribute string) Gap
	GapInState(stored provider.Stored) Gap
}

// GapInSettings implements Gaps.
func (p *Provider[C]) GapInSettings(written cty.Value) (gap Gap) {
	values := writtenIn(written)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		implemented := slices.ContainsFunc(p.def.Settings, func(s Setting) bool { return s.Name == name })
		if v := values[name]; !implemented && !isZero(v) && !isNone(v) && (p.def.Harmless == nil || !p.def.Harmless(name)) {
			gap = gap.Or(Gap{name, v.IsKnown() && p.catalog.Config().ImpliedType().HasAttribute(name)})
		}
	}
	return gap
}

// GapInArguments implements Gaps. A name that the schema lacks is no certain gap,
// since it may be a mistake.
func (p *Provider[C]) GapInArguments(mode addr.Mode, typeName string, written cty.Value) Gap {
	t, err := p.catalog.lookup(mode, typeName)
	if err != nil {
		return Gap{}
	}
	return gapIn(t.nodes, written, "")
}

func gapIn(nodes []*node, written cty.Value, prefix string) (gap Gap) {
	values := writtenIn(written)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		n, v := find(nodes, name), values[name]
		switch {
		case n == nil:
			gap = gap.Or(Gap{Name: prefix + name})
		case n.output || isNone(v):
		case n.carried && !v.IsKnown():
			gap = gap.Or(Gap{Name: prefix + name})
		case n.carried && !n.takes(v):
			gap = gap.Or(Gap{prefix + name, true})
		case n.nested && !n.carried:
			for _, block := range elements(v) {
				gap = gap.Or(gapIn(n.children, block, prefix+name+"."))
			}
		}
	}
	return gap
}

// takes reports whether a value of a carried field asks for nothing but its default.
func (n *node) takes(written cty.Value) bool {
	v, err := convert.Convert(written, n.ty)
	return err == nil && v.IsWhollyKnown() && (isBlank(v) || !n.initial.IsNull() && n.equal(n.initial, v))
}

// isNone reports whether a value as written is null or an empty collection.
func isNone(v cty.Value) bool {
	return v.IsNull() || v.IsKnown() && v.CanIterateElements() && v.LengthInt() == 0
}

func writtenIn(v cty.Value) map[string]cty.Value {
	if !v.IsKnown() || v.IsNull() || !v.Type().IsObjectType() && !v.Type().IsMapType() {
		return nil
	}
	return v.AsValueMap()
}

// GapInResult implements Gaps, for an attribute that an expression reads.
func (p *Provider[C]) GapInResult(mode addr.Mode, typeName, attribute string) Gap {
	t, err := p.catalog.lookup(mode, typeName)
	if err != nil {
		return Gap{}
	}
	if n := find(t.nodes, attribute); n == nil || n.carried && (n.output || n.computed) && n.initial.IsNull() {
		return Gap{Name: attribute}
	}
	return Gap{}
}

// GapInState implements Gaps. It finds the arguments that a plugin has applied.
func (p *Provider[C]) GapInState(stored provider.Stored) Gap {
	t, err := p.catalog.lookup(addr.Managed, stored.Type)
	if err != nil {
		return Gap{}
	}
	value, err := t.decode(stored)
	if err != nil {
		return Gap{Name: "the stored version"}
	}
	return gapInObject(t.nodes, value, "")
}

func gapInObject(nodes []*node, object cty.Value, prefix string) (gap Gap) {
	for _, n := range nodes {
		switch v := attr(object, n); {
		case n.carried && !n.output && !n.computed && !isBlank(v) && !n.equal(n.initial, v) && !isSwitchedOff(v):
			return Gap{Name: prefix + n.name}
		case n.nested && !n.carried:
			for _, block := range elements(v) {
				gap = gap.Or(gapInObject(n.children, block, prefix+n.name+"."))
			}
		}
	}
	return gap
}
