package engine

import (
	"cmp"
	"path/filepath"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/lang"
	"github.com/tenon-iac/tenon/internal/schema"
)

// moduleInstance holds the cells of one instance of a module.
type moduleInstance struct {
	walk   *walk
	module *module
	parent *moduleInstance
	addr   addr.ModuleInstance
	each   lang.Instance
	cells  []cell // by node.slot

	// An instance that is not certain is a candidate, evaluated for its previews.
	// Its pattern has addr.AnyKey for each key that is not known yet.
	certain bool
	pattern addr.ModuleInstance
	// previewed is set if it, or one around it, is a planner's stand-in for instances whose keys are unknown.
	previewed bool
	// most is how many real instances this one may stand for.
	most int
	// awaitsChange is set if a depends_on of an enclosing call names a pending change.
	awaitsChange bool
	// overridden is set if a test has given the instance's outputs.
	overridden bool
	given      map[string]cty.Value
}

// cell is one block in one module instance. Once done, it does not change.
type cell struct {
	task
	node  *node
	in    *moduleInstance
	value cty.Value

	// What some kinds of block leave for those that depend on them.
	expansion *expansion
	providers *providerSet
	cause     *cause // if this cell's own trouble defers it

	widen sync.Once
	wide  cty.Value

	traced sync.Once
	from   origin
}

func (c *cell) before(other *cell) bool {
	return cmp.Or(cmp.Compare(c.node.id, other.node.id), c.in.addr.Compare(other.in.addr)) < 0
}

func (c *cell) String() string {
	if c.in.addr == "" {
		return c.node.name
	}
	return string(c.in.addr) + "." + c.node.name
}

// populate makes the instance's cells and lets them run. Those of its own
// calls' instances follow when each call has been evaluated.
func (m *moduleInstance) populate() {
	w := m.walk
	m.cells = make([]cell, len(m.module.nodes))
	for i, n := range m.module.nodes {
		c := &m.cells[i]
		c.node, c.in, c.value = n, m, cty.DynamicVal
		c.excluded = w.only != nil && !w.only[n.id]
		if c.hold(nil); n.block != nil {
			c.work = c
		}
	}
	for i := range m.cells {
		c := &m.cells[i]
		for _, dep := range c.node.deps {
			if dep.module.parent != m.module { // a join's edges into a child come with the child
				w.after(&c.task, &m.cell(dep).task, carryAll)
			}
		}
		w.phase.place(c)
	}
	if m.parent != nil {
		m.module.call.attach(m)
	}
	for i := range m.cells {
		w.release(&m.cells[i].task)
	}
}

// cell finds a node's cell in this instance or one that encloses it.
func (m *moduleInstance) cell(n *node) *cell {
	for m.module != n.module {
		m = m.parent
	}
	return &m.cells[n.slot]
}

func (c *cell) run() *batch {
	if c.in.walk.stopped() {
		c.failed = true
		return nil
	}
	if c.in.overridden {
		return c.evaluateOverridden()
	}
	return c.in.walk.phase.evaluate(c)
}

// expand works out the cell's instances, or what stands for them; nil after a failure.
func (c *cell) expand(r lang.Repetition, scope lang.Scope) *expansion {
	if c.in.overridden {
		c.expansion = &expansion{known: true}
		return c.expansion
	}
	c.expansion = c.in.walk.phase.expand(c, r, scope)
	return c.expansion
}

// ok reports diagnostics, and fails the cell if there is an error among them.
// In a candidate module instance an error only leaves the cell's value unknown.
func (c *cell) ok(diags hcl.Diagnostics) bool {
	if _, isProvider := c.node.block.(*providerNode); diags.HasErrors() && c.in.candidate() && !isProvider {
		diags = diag.WithAddress(diags, c)
		for _, d := range diags {
			excuseCandidate(d)
		}
		c.in.walk.report(diags)
		return false
	}
	if !c.in.walk.report(diags) {
		c.failed = true
		return false
	}
	return true
}

// home is the module instance in which the cell's references are resolved.
func (c *cell) home() *moduleInstance {
	if c.node.scope != c.in.module {
		return c.in.parent
	}
	return c.in
}

// scope binds the cell's references.
func (c *cell) scope() lang.Scope { return c.bind(c.home()) }

func (c *cell) bind(r lang.Resolver) lang.Scope {
	return c.in.walk.functions.WithFunctions(c.node.functions).Bind(c.node.refs, r)
}

// referent is the cell of a variable, local or resource; nil for other references.
func (m *moduleInstance) referent(ref lang.Ref) *cell {
	switch ref.Kind {
	case lang.RefVariable:
		return &m.cells[m.module.variables[ref.Name].node.slot]
	case lang.RefLocal:
		return &m.cells[m.module.locals[ref.Name].node.slot]
	case lang.RefResource:
		return &m.cells[m.module.resources[ref.Resource].node.slot]
	}
	return nil
}

// Value implements lang.Resolver.
func (m *moduleInstance) Value(ref lang.Ref) cty.Value {
	if c := m.referent(ref); c != nil {
		return c.value
	}
	switch ref.Name {
	case "module":
		return cty.StringVal(m.module.config.Module.Dir)
	case "root":
		return cty.StringVal(m.walk.graph.root.config.Module.Dir)
	case "cwd":
		return cty.StringVal(filepath.ToSlash(cmp.Or(m.walk.engine.Config.StartDir, m.walk.cwd)))
	case "applying":
		return cty.BoolVal(m.walk.phase.applies()).Mark(schema.Ephemeral)
	default:
		return cty.StringVal(cmp.Or(m.walk.engine.Workspace, "default"))
	}
}

// Module implements lang.Resolver.
func (m *moduleInstance) Module(name string, outputs []string) cty.Value {
	call := m.module.calls[name]
	return call.value(&m.cells[call.node.slot], outputs)
}
