package kit

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/diag"
)

// carry keeps a field that is not implemented as it is, and refuses to change it.
func (p *planner) carry(n *node, prior, config cty.Value, isNew bool, at cty.Path) cty.Value {
	if isNew {
		prior = n.unset()
	}
	current := prior
	if current.IsNull() {
		current = n.initial
	}
	switch {
	case n.output:
	case isBlank(config):
		if !n.computed && !isBlank(prior) && !n.equal(n.initial, prior) && !isSwitchedOff(prior) {
			p.noteLeftover(n, at)
		}
	case current.IsNull() || !n.equal(current, config):
		p.diags = p.diags.Extend(diag.WithPath(diag.Errorf(diag.Nowhere, "Argument needs the plugin",
			"The built-in %s provider does not implement %s of %s. Remove it, or run with -providers=plugin.",
			p.provider, dotted(at), p.typeName), at))
	case !isZero(config) && !n.equal(n.initial, config):
		// The plugin applied this value, or ignore_changes copied it from state.
		p.diags = p.diags.Extend(diag.WithPath(diag.Warnf(diag.Nowhere, "Argument is not refreshed",
			"The built-in %s provider does not implement %s of %s. It keeps the value in state, but cannot see or make a change to it; -providers=plugin can.",
			p.provider, dotted(at), p.typeName), at))
	}
	return prior
}

// isSwitchedOff reports whether a block has a switch and only zeros, which is how
// many APIs give one that was never set. With no switch, even an empty one turns something on.
func isSwitchedOff(block cty.Value) bool {
	hasSwitch := false
	for path, leaf := range cty.DeepValues(block) {
		if leaf.Type().IsPrimitiveType() && !isZero(leaf) {
			return false
		}
		hasSwitch = hasSwitch || len(path) > 0 && leaf.Type() == cty.Bool
	}
	return hasSwitch
}

// noteLeftover deals with a carried field that state has and the configuration lacks.
func (p *planner) noteLeftover(n *node, at cty.Path) {
	if n.lingers == nil || !n.lingers(p.state) {
		p.leftovers = append(p.leftovers, dotted(at))
		return
	}
	p.diags = p.diags.Extend(diag.Warnf(diag.Nowhere, "Argument is not removed",
		"The state of this %s has %s, which the configuration does not set. Neither the built-in %s provider nor the plugin removes it. "+
			"If it is not wanted, remove it in the cloud and run `tenon apply -refresh-only -providers=plugin`.",
		p.typeName, dotted(at), p.provider))
}

// refuseLeftovers fails a plan in which the plugin would remove a carried field.
// Going on would report as done what the cloud still has.
func (p *planner) refuseLeftovers() error {
	if len(p.leftovers) == 0 {
		return nil
	}
	slices.Sort(p.leftovers)
	return diag.Errorf(diag.Nowhere, "Removing an argument needs the plugin",
		"The state of this %s has %s, which the configuration does not set. The built-in %s provider cannot remove what it does not implement. "+
			"To remove that, apply once with -providers=plugin. To keep it, set it again or list it in ignore_changes.",
		p.typeName, strings.Join(slices.Compact(p.leftovers), ", "), p.provider)
}
