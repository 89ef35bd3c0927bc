package kit

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// planner works out the planned value from the configuration and the prior state.
type planner struct {
	provider, typeName string
	diags              hcl.Diagnostics
	// state is the whole resource before the change.
	state Values
	// leftovers names the carried fields that the plugin would remove.
	leftovers []string
}

// object plans one block. Prior is null if the block is new.
func (p *planner) object(nodes []*node, prior, config cty.Value, at cty.Path) cty.Value {
	if !config.IsKnown() || config.IsNull() {
		return config
	}
	values := make(map[string]cty.Value, len(nodes))
	for _, n := range nodes {
		values[n.name] = p.field(n, attr(prior, n), attr(config, n), prior.IsNull(), at.GetAttr(n.name))
	}
	return cty.ObjectVal(values)
}

func (p *planner) field(n *node, prior, config cty.Value, isNew bool, at cty.Path) cty.Value {
	// An empty list of objects is how an attribute says "none" rather than "any".
	unset := config.IsNull() || (n.block || n.ty == cty.String) && isZero(config)
	switch {
	case n.carried:
		return p.carry(n, prior, config, isNew, at)
	case n.writeOnly:
		return cty.NullVal(n.ty)
	case n.output || n.computed && unset && n.initial.IsNull():
		if isNew {
			return cty.UnknownVal(n.ty)
		}
		return prior
	}
	want := n.normalized(config)
	if config.IsNull() {
		want = n.unset()
	} else if n.nested && config.IsKnown() {
		want = p.blocks(n, prior, config, at)
	}
	if !isNew && (n.equal(prior, want) || n.sameValue != nil && config.IsWhollyKnown() && n.sameValue(prior, want)) {
		return prior
	}
	return want
}

func (p *planner) blocks(n *node, prior, config cty.Value, at cty.Path) cty.Value {
	old, wanted := elements(prior), elements(config)
	partners := n.partners(old, wanted, func(i, j int) bool {
		trial := planner{state: p.state}
		return equalObjects(n.children, old[i], trial.object(n.children, old[i], wanted[j], nil))
	})
	planned := make([]cty.Value, len(wanted))
	for i := range wanted {
		planned[i] = p.object(n.children, partners[i], wanted[i], n.elementPath(at, i, wanted[i]))
	}
	return collect(n.ty, planned)
}

func (n *node) elementPath(at cty.Path, i int, element cty.Value) cty.Path {
	if n.ty.IsSetType() {
		return at.Index(element)
	}
	return at.IndexInt(i)
}

// follow makes the computed fields unknown whose sources change.
func follow(nodes []*node, prior, config, planned cty.Value) cty.Value {
	changed := func(n *node) bool { return n != nil && !n.equal(attr(prior, n), attr(planned, n)) }
	values := planned.AsValueMap()
	for _, n := range nodes {
		if !n.volatile || !n.output && !isBlank(attr(config, n)) {
			continue
		}
		if slices.ContainsFunc(nodes, func(source *node) bool {
			return source.name != timeoutsBlock && (n.follows == nil || slices.Contains(n.follows, source.name)) && changed(source)
		}) {
			values[n.name] = cty.UnknownVal(n.ty)
		}
	}
	return cty.ObjectVal(values)
}

// replacements lists the changes that force a new object.
func replacements(nodes []*node, prior, planned cty.Value, at cty.Path) []cty.Path {
	var paths []cty.Path
	for _, n := range nodes {
		old, new := attr(prior, n), attr(planned, n)
		switch {
		case n.carried || n.output || n.equal(old, new):
		case old.IsNull() && !prior.IsNull() && !n.missing.IsNull() && n.equal(n.missing, new):
			// State from before the attribute existed only gains its default.
		case n.forceNew && !n.onlyGainsSecrets(old, new):
			paths = append(paths, at.GetAttr(n.name))
		case n.forceNew:
		case n.nested:
			paths = append(paths, n.innerReplacements(old, new, at.GetAttr(n.name))...)
		}
	}
	return paths
}

// onlyGainsSecrets reports whether a change does no more than supply secrets
// that state lacks, as it does after an import. That is no reason to replace.
func (n *node) onlyGainsSecrets(prior, planned cty.Value) bool {
	if !n.nested || !planned.IsKnown() {
		return n.secret && isZero(prior)
	}
	return pairUp(elements(prior), elements(planned), n.unordered || n.ty.IsSetType(), func(old, new cty.Value) bool {
		return !slices.ContainsFunc(n.children, func(child *node) bool {
			old, new := attr(old, child), attr(new, child)
			return !child.equal(old, new) && !child.onlyGainsSecrets(old, new)
		})
	})
}

func (n *node) innerReplacements(prior, planned cty.Value, at cty.Path) []cty.Path {
	old, new := elements(prior), elements(planned)
	if !n.many && len(old) == 1 && len(new) == 1 && n.ty.IsListType() {
		return replacements(n.children, old[0], new[0], at.IndexInt(0))
	}
	none := cty.NullVal(n.ty.ElementType())
	if !planned.IsKnown() {
		new = []cty.Value{cty.UnknownVal(n.ty.ElementType())}
	}
	forces := func(old, new cty.Value) bool { return len(replacements(n.children, old, new, nil)) > 0 }
	kept := make([]bool, len(old))
	for j, i := range n.partnerIndexes(old, new, func(i, j int) bool { return !forces(old[i], new[j]) }) {
		if i < 0 && forces(none, new[j]) || i >= 0 && forces(old[i], new[j]) {
			return []cty.Path{at}
		} else if i >= 0 {
			kept[i] = true
		}
	}
	for i := range old {
		if !kept[i] && forces(old[i], none) {
			return []cty.Path{at}
		}
	}
	return nil
}
