package engine

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/config"
	"github.com/tenon-iac/tenon/internal/lang"
	"github.com/tenon-iac/tenon/internal/plan"
)

// call is a module block. Its node works out the module's instances; joins
// stand for one output of them all, or for all that is in them.
type call struct {
	node       *node
	config     *config.ModuleCall
	child      *module
	repetition lang.Repetition
	dependsOn  []*node

	whole   *node
	gathers map[*output]*node
}

// expansion is the instances of a resource or a module call in one cell.
type expansion struct {
	instances []lang.Instance
	// known is false if the instances are candidates. most is then as for
	// lang.Repetition.Candidates.
	known bool
	most  int
	// previewed is set if a planner has chosen the candidates.
	previewed bool
	// curtailed is set if a full run might have more instances.
	curtailed bool

	children []*moduleInstance // of a call, by index in instances
	// Of a resource, when planning: each instance's change, or nil; whether any
	// of those does something; and whether they or a surplus instance's delete do.
	changes         []*plan.Change
	writes, pending bool
	likely          map[*plan.Change]bool // as in outcome

	mu        sync.Mutex
	index     map[addr.Key]int
	firings   map[bool]firing             // see firing
	values    map[string]func() cty.Value // of a call, by the outputs wanted
	arguments map[*node]*argument
	referents map[addr.Resource]bool // of a resource; see refersTo
}

// argument is what the instances of a call share of one of its arguments.
type argument struct {
	once  sync.Once
	scope lang.Scope
	value cty.Value
	diags hcl.Diagnostics
}

func (x *expansion) argument(n *node) *argument {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.arguments[n] == nil {
		if x.arguments == nil {
			x.arguments = map[*node]*argument{}
		}
		x.arguments[n] = &argument{}
	}
	return x.arguments[n]
}

// find gives the position of the instance with a key.
func (x *expansion) find(key addr.Key) (int, bool) {
	if len(x.instances) == 1 {
		return 0, x.instances[0].Key == key
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.index == nil {
		x.index = make(map[addr.Key]int, len(x.instances))
		for i, instance := range x.instances {
			x.index[instance.Key] = i
		}
	}
	i, ok := x.index[key]
	return i, ok
}

func (b *builder) declareCall(m *module, c *config.ModuleCall) {
	mc := &call{config: c, gathers: map[*output]*node{}}
	mc.node = b.graph.add(m, "module."+c.Name, c.Range, mc)
	mc.whole = b.graph.add(m, "module."+c.Name, c.Range, nil)
	mc.whole.deps = append(mc.whole.deps, mc.node)
	m.calls[c.Name] = mc
	mc.child = b.declare(m.config.Children[c.Name], m, mc)
}

func (mc *call) compile(b *builder) {
	var c lang.Compiler
	mc.repetition = c.Repetition(mc.config.Count, mc.config.ForEach, mc.config.Enabled)
	mc.dependsOn = b.dependsOn(mc.node, mc.config.DependsOn)
	b.link(mc.node, &c)
}

// compiler is for the expressions that are evaluated once per instance of the call.
func (mc *call) compiler() *lang.Compiler {
	return &lang.Compiler{Count: mc.config.Count != nil, Each: mc.config.ForEach != nil}
}

// gather is the join of one output in all instances.
func (mc *call) gather(g *graph, o *output) *node {
	if mc.gathers[o] == nil {
		n := g.add(mc.node.module, mc.node.name+"."+o.config.Name, o.config.Range, nil)
		n.deps = append(n.deps, mc.node, o.node)
		mc.gathers[o] = n
	}
	return mc.gathers[o]
}

// joinCall makes the caller's join wait for the module's resources, outputs and calls.
func (m *module) joinCall() {
	if m.call == nil {
		return
	}
	whole := m.call.whole
	for _, n := range m.nodes {
		switch block := n.block.(type) {
		case *resource:
			if block.config.Check == nil {
				whole.deps = append(whole.deps, n)
			}
		case *output, *variable, *local, *actionTriggers:
			whole.deps = append(whole.deps, n)
		case *call:
			whole.deps = append(whole.deps, block.whole)
		}
	}
}

// attach gives the caller's joins their edges into a new instance.
func (mc *call) attach(child *moduleInstance) {
	w, parent := child.walk, child.parent
	for _, dep := range mc.whole.deps {
		if dep.module == mc.child {
			w.after(&parent.cell(mc.whole).task, &child.cell(dep).task, carryAll)
		}
	}
	for o, n := range mc.gathers {
		w.after(&parent.cell(n).task, &child.cell(o.node).task, carryAll)
	}
}

func (m *moduleInstance) callCell() *cell { return m.parent.cell(m.module.call.node) }

func (mc *call) evaluate(c *cell) *batch {
	w := c.in.walk
	if c.excluded = w.excludesModule(c.in.addr.Child(mc.config.Name, addr.NoKey)); c.excluded {
		return nil
	}
	x := c.expand(mc.repetition, c.scope())
	if x == nil || !c.admit(len(x.instances)*(1+len(mc.child.nodes))) {
		return nil
	}
	awaitsChange := c.in.awaitsChange || c.in.anyPending(mc.dependsOn, true)
	x.children = make([]*moduleInstance, len(x.instances))
	for i, instance := range x.instances {
		child := &moduleInstance{
			walk: w, module: mc.child, parent: c.in, each: instance, awaitsChange: awaitsChange, previewed: c.in.previewed || x.previewed,
			addr: c.in.addr.Child(mc.config.Name, instance.Key), certain: c.in.certain && x.known, most: c.in.mostWith(x, instance),
		}
		switch child.pattern = child.addr; {
		case !x.known && mc.repetition.Keyed():
			child.pattern = c.in.pattern.Child(mc.config.Name, addr.AnyKey)
		case !c.in.certain:
			child.pattern = c.in.pattern.Child(mc.config.Name, instance.Key)
		}
		x.children[i] = child
		child.takeOverride()
		child.populate()
	}
	return nil
}

// value is the call's value, with the given outputs or all of them.
func (mc *call) value(c *cell, outputs []string) cty.Value {
	x := c.expansion
	if x == nil || !x.known {
		return cty.DynamicVal
	}
	key := strings.Join(outputs, ",")
	x.mu.Lock()
	if x.values[key] == nil {
		if x.values == nil {
			x.values = map[string]func() cty.Value{}
		}
		x.values[key] = sync.OnceValue(func() cty.Value {
			return mc.collect(x, outputs, func(c *cell) cty.Value { return c.value })
		})
	}
	compute := x.values[key]
	x.mu.Unlock()
	return compute()
}

func (mc *call) collect(x *expansion, outputs []string, valueOf func(*cell) cty.Value) cty.Value {
	if outputs == nil {
		outputs = slices.Collect(maps.Keys(mc.child.outputs))
	}
	objects := make([]cty.Value, len(x.children))
	for i, child := range x.children {
		values := make(map[string]cty.Value, len(outputs))
		for _, name := range outputs {
			if o := mc.child.outputs[name]; o != nil { // try() may ask for one that is not there
				values[name] = valueOf(child.cell(o.node))
			}
		}
		objects[i] = cty.ObjectVal(values)
	}
	return mc.repetition.Collect(x.instances, objects)
}
