package engine

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/schema"
)

// A variable with nullable = false takes its default in place of null. While its argument
// is unknown, the plan takes it for a value of the argument's type, and the module may work
// out known outputs from that. If the argument then turns out null, they would change under
// the approved plan. So the plan promises those outputs, and the apply keeps them.

// mayTakeDefault reports whether a variable's cell could yet become the default.
func (v *variable) mayTakeDefault(c *cell) bool {
	return v.argument != nil && !v.config.Nullable && !v.config.Required() && !c.value.IsKnown() && c.in.certain
}

func (p *planner) noteOptimism(c *cell, v *variable) {
	if v.mayTakeDefault(c) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.optimistic = append(p.optimistic, c.in)
	}
}

// promises gives, by address, the known outputs of the module instances that have such a variable.
func (p *planner) promises() (values map[string]cty.Value) {
	for _, in := range p.optimistic {
		for _, o := range in.module.outputs {
			c := in.cell(o.node)
			if c.failed || c.deferredBy != nil || !c.value.IsWhollyKnown() || o.config.Ephemeral || c.value.HasMarkDeep(schema.Ephemeral) {
				continue
			}
			if values == nil {
				values = map[string]cty.Value{}
			}
			values[c.String()] = c.value
		}
	}
	return values
}

// keepPromise gives an output the value that the plan promised, if there is one.
func (a *applier) keepPromise(c *cell) {
	if _, isOutput := c.node.block.(*output); !isOutput || len(a.plan.Promised) == 0 || c.failed {
		return
	}
	if value, promised := a.plan.Promised[c.String()]; promised {
		c.value = value
	}
}
