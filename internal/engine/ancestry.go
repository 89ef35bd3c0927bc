package engine

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/diag"
)

// checkCycles reports the first cycle that it finds.
func (g *graph) checkCycles() hcl.Diagnostics {
	cycle := findCycle(len(g.nodes), func(id int) []int {
		ids := make([]int, len(g.nodes[id].deps))
		for i, dep := range g.nodes[id].deps {
			ids[i] = dep.id
		}
		return ids
	})
	if cycle == nil {
		return nil
	}
	first := g.nodes[cycle[0]]
	if len(cycle) == 1 {
		return diag.Errorf(first.at, "Self-referential block", "%s refers to itself. Refer to the values that it is made from instead.", first)
	}
	var names []string
	for _, id := range cycle {
		names = append(names, g.nodes[id].String())
	}
	names = slices.Compact(names)
	return diag.Errorf(first.at, "Cycle: "+strings.Join(names, ", "),
		"Each of these depends on the next, and the last on the first. Remove one of the references.")
}

// findCycle returns the vertices of one cycle, each waiting for the next, or nil.
func findCycle(n int, waitsFor func(int) []int) []int {
	const unseen, open, closed = 0, 1, 2
	type frame struct {
		vertex int
		rest   []int
	}
	seen := make([]uint8, n)
	var stack []frame
	for start := range n {
		if seen[start] != unseen {
			continue
		}
		seen[start], stack = open, append(stack, frame{start, waitsFor(start)})
		for len(stack) > 0 {
			top := &stack[len(stack)-1]
			if len(top.rest) == 0 {
				seen[top.vertex], stack = closed, stack[:len(stack)-1]
				continue
			}
			next := top.rest[0]
			top.rest = top.rest[1:]
			switch seen[next] {
			case unseen:
				seen[next], stack = open, append(stack, frame{next, waitsFor(next)})
			case open:
				var cycle []int
				for _, f := range stack[slices.IndexFunc(stack, func(f frame) bool { return f.vertex == next }):] {
					cycle = append(cycle, f.vertex)
				}
				return cycle
			}
		}
	}
	return nil
}

// nodeSet holds nodes by id.
type nodeSet []bool

func (g *graph) newSet() nodeSet { return make(nodeSet, len(g.nodes)) }

// include adds nodes and all that they depend on.
func (s nodeSet) include(nodes ...*node) {
	for pending := slices.Clone(nodes); len(pending) > 0; {
		n := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; !s[n.id] {
			s[n.id], pending = true, append(pending, n.deps...)
		}
	}
}

// spreadCreateFirst passes create_before_destroy on to all that such a resource
// depends on, without which no order of their replacements exists.
func (g *graph) spreadCreateFirst() {
	reached := g.newSet()
	for _, r := range g.resources {
		if r.config.CreateBeforeDestroy {
			reached.include(r.node)
		}
	}
	for _, r := range g.resources {
		r.createFirst = reached[r.node.id] && r.addr.Mode == addr.Managed
	}
}

// ancestry is all the resources that a node depends on, directly or not. Nodes
// with the same ancestors share one where that is plain to see.
type ancestry struct {
	ranks  []int32 // in graph.resources, sorted
	blocks []addr.Block
}

var noAncestors = &ancestry{}

// ancestors is not safe for concurrent use until settleAncestors has run.
func (g *graph) ancestors(n *node) *ancestry {
	if n.ancestry != nil {
		return n.ancestry
	}
	largest := noAncestors
	var ranks []int32
	for _, dep := range n.deps {
		inherited := g.ancestors(dep)
		if len(inherited.ranks) > len(largest.ranks) {
			largest, inherited = inherited, largest
		}
		if inherited != largest {
			ranks = append(ranks, inherited.ranks...)
		}
		if r, ok := dep.block.(*resource); ok {
			ranks = append(ranks, r.rank)
		}
	}
	if n.ancestry = largest; len(ranks) > 0 {
		ranks = append(ranks, largest.ranks...)
		slices.Sort(ranks)
		if ranks = slices.Compact(ranks); len(ranks) > len(largest.ranks) {
			n.ancestry = &ancestry{ranks: slices.Clip(ranks)}
		}
	}
	return n.ancestry
}

// dependencies lists a node's ancestors as state records them.
func (g *graph) dependencies(n *node) []addr.Block {
	a := g.ancestors(n)
	if a.blocks == nil && len(a.ranks) > 0 {
		a.blocks = make([]addr.Block, 0, len(a.ranks))
		for _, rank := range a.ranks {
			a.blocks = append(a.blocks, g.resources[rank].addr)
		}
	}
	return a.blocks
}

// settleAncestors works out those of every resource, and what managed ones record as their dependencies.
func (g *graph) settleAncestors() {
	for _, r := range g.resources {
		g.ancestors(r.node)
		if r.addr.Mode == addr.Managed {
			r.dependencies = g.dependencies(r.node)
			r.afterEphemeral = g.ephemeral && slices.ContainsFunc(r.dependencies, func(b addr.Block) bool { return b.Mode == addr.Ephemeral })
		}
	}
}

// nearest lists the ancestors of a resource that are not also ancestors of another.
func (g *graph) nearest(r *resource) []addr.Block {
	all := g.ancestors(r.node).ranks
	behind := func(rank int32) *ancestry { return g.ancestors(g.resources[rank].node) }
	// A resource has more ancestors than any of them has. So, with the deepest
	// first, only the nearest are opened, and a chain costs no more than its length.
	deepestFirst := slices.SortedFunc(slices.Values(all), func(a, b int32) int { return len(behind(b).ranks) - len(behind(a).ranks) })
	further, opened := make([]bool, len(g.resources)), map[*ancestry]bool{}
	for _, rank := range deepestFirst {
		if further[rank] || opened[behind(rank)] {
			continue
		}
		opened[behind(rank)] = true
		for _, beyond := range behind(rank).ranks {
			further[beyond] = true
		}
	}
	var blocks []addr.Block
	for _, rank := range all {
		if !further[rank] {
			blocks = append(blocks, g.resources[rank].addr)
		}
	}
	return blocks
}
