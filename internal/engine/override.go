package engine

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/addr"
)

// ModuleOverride gives the outputs that a test puts in the place of a module instance, and
// whether it does. It is called concurrently.
type ModuleOverride func(addr.ModuleInstance) (outputs map[string]cty.Value, overridden bool)

// takeOverride asks whether a new instance is overridden.
func (m *moduleInstance) takeOverride() {
	if override := m.walk.engine.OverrideModule; override != nil {
		m.given, m.overridden = override(m.addr)
	}
}

// evaluateOverridden computes a cell of an overridden module instance, which has no
// resources and no calls, and checks nothing. An output that is not given is null.
func (c *cell) evaluateOverridden() *batch {
	switch block := c.node.block.(type) {
	case *output:
		value, given := c.in.given[block.config.Name]
		if !given {
			value = cty.NullVal(cty.DynamicPseudoType)
		}
		c.value = block.marked(value)
	case *resource, *call, *action, *variable:
		return c.in.walk.phase.evaluate(c)
	}
	return nil
}
