package engine

import (
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/lang"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/state"
)

// census is a walk that counts the instances that a running plan or survey will have. It
// takes the values that the plan has finished, and calls no provider for the rest.
// So it misses a count that only a provider can tell.
type census struct {
	plan *walk
	// wanted holds the instances whose arguments a count needs; addr.NoKey stands for all.
	wanted map[*node]map[addr.Key]bool

	mu      sync.Mutex
	unknown map[*cell]lang.Repetition
}

// mostStated bounds the attributes that a census builds for one block, to the
// memory of a plan that is within the limits.
const mostStated = 2_000_000

// takeCensus first gives resources only their keys, which is enough for length(a)
// and for_each = a. If that leaves counts unknown, it tries again with the
// arguments behind them.
func takeCensus(w *walk) (instances int64, diags hcl.Diagnostics) {
	repeating := slices.DeleteFunc(slices.Clone(w.graph.nodes), func(n *node) bool { return !n.repeats() || w.only != nil && !w.only[n.id] })
	if len(repeating) < 2 {
		return 0, nil
	}
	s := &census{plan: w}
	if instances, diags = s.count(repeating); instances <= lang.MaxInstances && s.findWanted() {
		return s.count(repeating)
	}
	return instances, diags
}

func (n *node) repeats() bool {
	switch block := n.block.(type) {
	case *resource:
		return block.repetition.Keyed()
	case *call:
		return block.repetition.Keyed()
	}
	return false
}

func (s *census) count(nodes []*node) (int64, hcl.Diagnostics) {
	p := s.plan
	w := p.engine.newWalk(p.ctx, p.graph, recalling, state.New(), plan.Options{Variables: p.options.Variables, Excludes: p.options.Excludes})
	w.census, w.timestamp, w.only, s.unknown = s, p.timestamp, p.graph.newSet(), map[*cell]lang.Repetition{}
	w.only.include(nodes...)
	diags := w.run()
	return w.instances.Load(), diags
}

func (s *census) noteUnknown(c *cell, r lang.Repetition) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unknown[c] = r
}

// findWanted follows the unknown counts to the arguments that may settle them.
func (s *census) findWanted() bool {
	s.wanted = map[*node]map[addr.Key]bool{}
	seen := map[*cell]bool{}
	enter := func(c *cell) bool {
		first := !seen[c]
		seen[c] = true
		return first
	}
	var found func(*cell, lang.Ref)
	found = func(source *cell, ref lang.Ref) {
		path := lang.PathOf(ref.Rest)
		if len(path) > 0 && !source.node.block.(*resource).states(path[0]) || s.finished(source) != nil {
			return
		}
		if s.wanted[source.node] == nil {
			s.wanted[source.node] = map[addr.Key]bool{}
		}
		if s.wanted[source.node][ref.Key] = true; enter(source) {
			trace(source.in, source.node.refs, enter, found)
		}
	}
	for c, r := range s.unknown {
		trace(c.in, r.Expr.Refs, enter, found)
	}
	return len(s.wanted) > 0
}

// states reports whether a step from one of the resource's instances may lead to an argument.
func (r *resource) states(step cty.PathStep) bool {
	attribute, ok := step.(cty.GetAttrStep)
	return !ok || len(r.body.Exprs(attribute.Name)) > 0
}

// finished is the plan's own cell in c's place, if the plan is through with it.
func (s *census) finished(c *cell) *cell {
	in := s.plan.root
	if c.in.parent != nil {
		call := s.finished(c.in.callCell())
		if call == nil || call.expansion == nil || !call.expansion.known {
			return nil
		}
		i, ok := call.expansion.find(c.in.each.Key)
		if !ok {
			return nil
		}
		in = call.expansion.children[i]
	}
	if twin := &in.cells[c.node.slot]; s.plan.succeeded(&twin.task) {
		return twin
	}
	return nil
}

// settles reports whether a cell needs no evaluation: it has no bearing on counts,
// or takes the value that the plan has found for it.
func (s *census) settles(c *cell) bool {
	switch c.node.block.(type) {
	case *resource, *local, *variable, *output:
	case *call:
		return false
	default:
		return true
	}
	twin := s.finished(c)
	if twin == nil {
		return false
	}
	if c.value, c.partial = twin.value, twin.partial; twin.expansion != nil {
		c.admit(len(twin.expansion.instances))
	}
	return true
}

// outline gives a resource's cell its keys, and the arguments of the wanted instances.
func (s *census) outline(c *cell, r *resource, scope lang.Scope) *batch {
	x, wanted := c.expansion, s.wanted[c.node]
	if !x.known {
		return nil
	}
	values := slices.Repeat([]cty.Value{cty.DynamicVal}, len(x.instances))
	work := &batch{then: func() { c.value = r.repetition.Collect(x.instances, values) }}
	// In the other modes, an argument has its stored value.
	if wanted == nil || r.config.IgnoreAll || s.plan.survey != nil || s.plan.options.Mode != plan.Normal {
		return work
	}
	all := wanted[addr.NoKey] && len(values)*len(r.schema.Block.Attributes) <= mostStated
	trusted := func(argument string) bool {
		return !r.schema.Block.Attributes[argument].WriteOnly && !slices.ContainsFunc(r.config.IgnoreChanges, func(t hcl.Traversal) bool {
			return lang.PathOf(t).HasPrefix(cty.GetAttrPath(argument))
		})
	}
	work.n, work.each = len(values), func(i int) {
		if all || wanted[x.instances[i].Key] {
			values[i] = r.body.Stated(scope.For(x.instances[i]), trusted)
		}
	}
	return work
}
