package engine

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/config"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/lang"
	"github.com/tenon-iac/tenon/internal/state"
)

// move is a moved block. It holds in every instance of its module.
type move struct {
	*config.Moved
	module   *module
	calls    []string // that lead to module
	from, to []addr.Step
	// exact moves one instance; otherwise all move, and keep their keys.
	exact bool
	rank  int // in the list that graph.moves gives
}

func (g *graph) moves() []*move {
	var moves []*move
	for _, path := range slices.Sorted(maps.Keys(g.modules)) {
		for _, block := range g.modules[path].config.Module.Moved {
			m := &move{Moved: block, module: g.modules[path], calls: path.Calls(), from: block.From.Module.Steps(), to: block.To.Module.Steps()}
			if m.exact = block.From.Key != addr.NoKey || block.To.Key != addr.NoKey; block.From.IsModule() {
				m.exact = m.from[len(m.from)-1].Key != addr.NoKey || m.to[len(m.to)-1].Key != addr.NoKey
			}
			moves = append(moves, m)
		}
	}
	// Where two apply, the one that names less goes first.
	slices.SortStableFunc(moves, func(a, b *move) int { return cmp.Compare(b.depth(), a.depth()) })
	for rank, m := range moves {
		m.rank = rank
	}
	return moves
}

func (m *move) depth() int {
	depth := 4 * (len(m.calls) + len(m.from))
	if !m.From.IsModule() {
		depth += 2
	}
	if m.exact {
		depth++
	}
	return depth
}

// apply gives an instance's address after the move, if the move is about it.
func (m *move) apply(at addr.Instance) (addr.Instance, bool) {
	steps := at.Module.Steps()
	start, end := len(m.calls), len(m.calls)+len(m.from)
	if len(steps) < end || !slices.EqualFunc(m.calls, steps[:start], func(name string, s addr.Step) bool { return name == s.Name }) {
		return at, false
	}
	named, to := slices.Clone(steps[start:end]), slices.Clone(m.to)
	if m.From.IsModule() && !m.exact {
		to[len(to)-1].Key, named[len(named)-1].Key = named[len(named)-1].Key, addr.NoKey
	}
	if !slices.Equal(named, m.from) {
		return at, false
	}
	if !m.From.IsModule() {
		if len(steps) != end || at.Local != m.From.Local || m.exact && at.Key != m.From.Key {
			return at, false
		}
		if at.Local = m.To.Local; m.exact {
			at.Key = m.To.Key
		}
	}
	at.Module = addr.ModuleOf(slices.Concat(steps[:start], to, steps[end:]))
	return at, true
}

// mover works out where the objects in a state belong.
type mover struct {
	graph *graph
	moves map[departure][]*move
	// named holds the resources and module calls that some move spells out.
	named map[string]bool
}

// departure is what a move is filed under: all that it spells out of the addresses that it is about.
type departure struct {
	// in is the module that holds the block, and from is relative to that.
	in   addr.Module
	from addr.Target
}

// about lists the moves that may be about an instance, in the order in which they are tried.
func (mv *mover) about(at addr.Instance) (found []*move) {
	steps := at.Module.Steps()
	for m, start := mv.graph.root, 0; m != nil; start++ {
		look := func(from addr.Target) { found = append(found, mv.moves[departure{m.config.Path, from}]...) }
		if len(m.config.Module.Moved) > 0 {
			for end := start + 1; end <= len(steps); end++ {
				look(addr.Target{Module: addr.ModuleOf(steps[start:end])})
				if last := steps[end-1]; last.Key != addr.NoKey {
					look(addr.Target{Module: addr.ModuleOf(steps[start:end-1]).Child(last.Name, addr.NoKey)})
				}
			}
			rest := addr.ModuleOf(steps[start:])
			look(addr.Target{Module: rest, Local: at.Local})
			if at.Key != addr.NoKey {
				look(addr.Target{Module: rest, Local: at.Local, Key: at.Key})
			}
		}
		if start == len(steps) || m.calls[steps[start].Name] == nil {
			break
		}
		m = m.calls[steps[start].Name].child
	}
	slices.SortFunc(found, func(a, b *move) int { return cmp.Or(cmp.Compare(b.reach(), a.reach()), cmp.Compare(a.rank, b.rank)) })
	return found
}

// reach puts the moves from one key of a resource first, and those of modules last.
func (m *move) reach() int {
	switch {
	case m.From.IsModule():
		return 0
	case m.From.Key == addr.NoKey:
		return 1
	}
	return 2
}

func newMover(g *graph) (*mover, hcl.Diagnostics) {
	mv := &mover{graph: g, moves: map[departure][]*move{}, named: map[string]bool{}}
	type end struct {
		module *module
		target addr.Target
		exact  bool
	}
	var diags hcl.Diagnostics
	froms, tos := map[end]*move{}, map[end]*move{}
	for _, m := range g.moves() {
		from, to := end{m.module, m.From, m.exact}, end{m.module, m.To, m.exact}
		switch {
		case m.From == m.To:
			diags = append(diags, diag.Errorf(m.Range, "Redundant move statement", "This block moves %s to the same address. Remove it.", m.From)...)
		case froms[from] != nil && froms[from].To != m.To:
			diags = append(diags, diag.Errorf(m.Range, "Ambiguous move statements", "The block at %s moves %s too. An object can move to only one place.", froms[from].Range, m.From)...)
		case tos[to] != nil && tos[to].From != m.From:
			diags = append(diags, diag.Errorf(m.Range, "Ambiguous move statements", "The block at %s moves something else to %s. An address can come from only one place.", tos[to].Range, m.To)...)
		}
		froms[from], tos[to] = m, m
		key := departure{m.module.config.Path, m.From}
		mv.moves[key] = append(mv.moves[key], m)
		mv.named[m.module.blockName(m.From)], mv.named[m.module.blockName(m.To)] = true, true
	}
	for from, m := range froms {
		next := m
		for range len(froms) {
			if next = froms[end{from.module, next.To, from.exact}]; next == nil || next == m {
				break
			}
		}
		if next == m && m.From != m.To {
			diags = append(diags, diag.Errorf(m.Range, "Cyclic dependency in move statements", "Following the moved blocks from %s leads back to it. Remove one of them.", m.From)...)
		}
	}
	return mv, diags
}

// absolute puts a module's path before a relative address, and drops the keys.
func (m *module) absolute(t addr.Target) addr.Target {
	path := m.config.Path
	for _, name := range t.Module.Module().Calls() {
		path = path.Child(name)
	}
	return addr.Target{Module: addr.ModuleInstance(path), Local: t.Local}
}

func (m *module) blockName(t addr.Target) string { return m.absolute(t).String() }

// trail lists the addresses that an instance passes through.
func (mv *mover) trail(at addr.Instance) []addr.Instance {
	var trail []addr.Instance
	var used []*move
	for moved := len(mv.moves) > 0; moved; {
		moved = false
		for _, m := range mv.about(at) {
			if next, ok := m.apply(at); ok && !slices.Contains(used, m) {
				at, trail, used, moved = next, append(trail, next), append(used, m), true
				break
			}
		}
	}
	if implied := mv.implied(at); implied != at {
		trail = append(trail, implied)
	}
	return trail
}

// implied moves between x and x[0] where count was added or removed.
func (mv *mover) implied(at addr.Instance) addr.Instance {
	r := mv.graph.resource(at.Block())
	if r != nil && !mv.named[r.text] {
		at.Key = impliedKey(at.Key, r.repetition.Repeat)
	}
	if at.Module == "" {
		return at
	}
	m, steps, changed := mv.graph.root, at.Module.Steps(), false
	for i, step := range steps {
		mc := m.calls[step.Name]
		if mc == nil {
			break
		}
		if m = mc.child; !mv.named[string(m.config.Path)] {
			steps[i].Key = impliedKey(step.Key, mc.repetition.Repeat)
			changed = changed || steps[i].Key != step.Key
		}
	}
	if changed {
		at.Module = addr.ModuleOf(steps)
	}
	return at
}

func impliedKey(key addr.Key, repeat lang.Repeat) addr.Key {
	switch {
	case repeat == lang.Count && key == addr.NoKey:
		return addr.IntKey(0)
	case (repeat == lang.Once || repeat == lang.Enabled) && key == addr.IntKey(0):
		return addr.NoKey
	}
	return key
}

// applyMoves returns the state with its objects at their new addresses, and
// where each moved instance came from. Nothing moves onto an address in use.
func (g *graph) applyMoves(stored *state.State) (*state.State, map[addr.Instance]addr.Instance, hcl.Diagnostics) {
	mv, diags := newMover(g)
	trails := map[addr.Instance][]addr.Instance{}
	for at := range stored.Objects {
		if trail := mv.trail(at.Instance); trail != nil {
			trails[at.Instance] = trail
		}
	}
	if len(trails) == 0 || diags.HasErrors() {
		return stored, nil, diags
	}
	taken := map[addr.Instance]bool{}
	for at := range stored.Objects {
		taken[at.Instance] = true
	}
	movedFrom, movedTo := map[addr.Instance]addr.Instance{}, map[addr.Instance]addr.Instance{}
	nearestFirst := func(a, b addr.Instance) int { return cmp.Or(cmp.Compare(len(trails[a]), len(trails[b])), a.Compare(b)) }
	for _, from := range slices.SortedFunc(maps.Keys(trails), nearestFirst) {
		to := from
		for _, next := range trails[from] {
			if taken[next] && next != from {
				diags = append(diags, diag.Warnf(diag.Nowhere, "Unresolved resource instance address changes",
					"%s cannot move to %s, where an object exists already, so it will be destroyed. If that is wrong, sort it out with \"tenon state mv\" first.", to, next)...)
				break
			}
			to = next
		}
		if to != from && (to.Type == from.Type || g.resource(to.Block()) != nil) {
			taken[from], taken[to], movedFrom[to], movedTo[from] = false, true, from, to
		}
	}
	return relocate(stored, movedTo), movedFrom, diags
}

// relocate gives objects their new addresses. Whatever depended on an old block
// now depends on the new one too, or its delete would lose its place in the order.
func relocate(stored *state.State, movedTo map[addr.Instance]addr.Instance) *state.State {
	successors := map[addr.Block][]addr.Block{}
	for from, to := range movedTo {
		if old, now := from.Block(), to.Block(); old != now && !slices.Contains(successors[old], now) {
			successors[old] = append(successors[old], now)
		}
	}
	moved := stored.Clone()
	clear(moved.Objects)
	for at, record := range stored.Objects {
		if to, ok := movedTo[at.Instance]; ok {
			at.Instance = to
		}
		var added []addr.Block
		for _, block := range record.Dependencies {
			added = append(added, successors[block]...)
		}
		if added != nil {
			record = new(*record)
			record.Dependencies = union(record.Dependencies, added)
		}
		moved.Objects[at] = record
	}
	return moved
}

// undoUnplannedMoves keeps an instance at its old address until a plan shows the move.
func (p *planner) undoUnplannedMoves() {
	if len(p.movedFrom) == 0 {
		return
	}
	prior := p.result.Prior
	objects, examined := map[addr.Instance][]addr.Object{}, map[addr.Instance]bool{}
	for at := range prior.Objects {
		objects[at.Instance] = append(objects[at.Instance], at)
	}
	for at := range p.examined {
		examined[at.Instance] = true
	}
	// In a chain of moves, one going back makes room for the next.
	for undone := true; undone; {
		undone = false
		for to, from := range p.movedFrom {
			if objects[to] == nil || examined[to] || objects[from] != nil || examined[from] {
				continue
			}
			for _, at := range objects[to] {
				prior.Apply(state.Write{Addr: addr.Object{Instance: from, Deposed: at.Deposed}, Object: prior.Objects[at]}, state.Write{Addr: at})
			}
			objects[to], examined[from], undone = nil, true, true
		}
	}
}

// checkMoves refuses a move from something that is still declared, which would
// be created a second time.
func (p *planner) checkMoves() {
	w := p.walk
	for _, m := range w.graph.moves() {
		for _, in := range w.root.instancesAt(m.calls) {
			if m.stillDeclared(in) {
				w.report(diag.Errorf(m.Range, "Moved object still exists",
					"This block moves from %s, but that is still declared. Change the configuration so that it is declared as %s instead.", m.From, m.To))
				break
			}
		}
	}
}

func (m *move) stillDeclared(in *moduleInstance) bool {
	w, steps := in.walk, slices.Concat(in.addr.Steps(), m.from)
	switch {
	case m.From.IsModule() && m.exact:
		found, s := w.findInstance(addr.ModuleOf(steps))
		return found != nil && s.guessed == nil
	case m.From.IsModule():
		found, _ := w.findInstance(addr.ModuleOf(steps[:len(steps)-1]))
		return found != nil && found.module.calls[steps[len(steps)-1].Name] != nil
	case m.exact:
		s := w.standing(addr.Resource{Module: addr.ModuleOf(steps), Local: m.From.Local}.Instance(m.From.Key))
		return s.evaluated && s.reason == "" && s.guessed == nil
	}
	found, _ := w.findInstance(addr.ModuleOf(steps))
	return found != nil && found.module.resources[m.From.Local] != nil
}

// instancesAt lists the certain instances of the module that some calls lead to.
func (m *moduleInstance) instancesAt(calls []string) []*moduleInstance {
	if len(calls) == 0 {
		return []*moduleInstance{m}
	}
	var found []*moduleInstance
	if x := m.cell(m.module.calls[calls[0]].node).expansion; x != nil && x.known {
		for _, child := range x.children {
			found = append(found, child.instancesAt(calls[1:])...)
		}
	}
	return found
}
