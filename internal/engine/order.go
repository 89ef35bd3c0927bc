package engine

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/change"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/plan"
)

// order places the plan's deletes among the graph's writes. With B depending on
// A, and < for "runs before":
//
//	delete B < delete A
//	delete A < create A     delete B < write A     delete A < write B
//
// create_before_destroy on the deleted object turns the second line around.
// A delete also comes before a create, in any block, that may be of the same object.
// Edges join whole blocks, so N and M instances cost N+M edges and not N×M.
type order struct {
	applier *applier
	groups  []*deleteGroup
	byBlock map[addr.Block][]*deleteGroup
	// vacated holds the group that deletes each object, and taken the objects whose names new ones are sure to take.
	vacated map[addr.Object]*deleteGroup
	taken   map[addr.Object]bool
	// heirs lists, for each deleted object, the new ones that may have its name.
	heirs map[addr.Object][]addr.Object
	// lasting holds the blocks that have an instance after the round.
	lasting map[addr.Block]bool
	// waits holds each vertex's edges beyond the graph's. The vertices are the
	// graph's nodes, by id, followed by the groups.
	waits map[int][]wait

	// A node's cells wait for its gate, and its end waits for them.
	gates, ends map[*node]*task
}

// deleteGroup is the deletes of one block that come before the writes, or those
// that come after.
type deleteGroup struct {
	task
	vertex      int
	block       addr.Block
	createFirst bool
	deletions   []deletion
	// madeWith is what the objects depended on when they were written, and depends
	// adds what their configuration and their providers depend on now.
	madeWith, depends blockSet
	providers         []*providerNode
}

// firmness says which edge gives way when edges form a cycle, as those from
// state can with those from a configuration that has changed since.
type firmness uint8

const (
	checkLast  firmness = iota
	precaution          // between a delete and a create that may be of one object
	preferred
	afterAction // of a replacement's delete; giving way is an error
	betweenDeletes
	ownReplacement
	required
)

type wait struct {
	on       int
	how      carry
	firmness firmness
}

// blockSet gathers dependency lists. Objects mostly have the same one, which then needs no index.
type blockSet struct {
	blocks []addr.Block
	index  map[addr.Block]bool
	last   []addr.Block
}

// sameBlocks compares two lists, which are often one.
func sameBlocks(a, b []addr.Block) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0] || slices.Equal(a, b))
}

func (s *blockSet) add(blocks []addr.Block) {
	if len(blocks) == 0 || sameBlocks(blocks, s.last) {
		return
	}
	s.last = blocks
	if s.blocks == nil {
		s.blocks = slices.Clip(blocks)
		return
	}
	for _, block := range blocks {
		if !s.has(block) {
			s.index[block], s.blocks = true, append(s.blocks, block)
		}
	}
}

func (s *blockSet) has(block addr.Block) bool {
	if s.index == nil {
		s.index = make(map[addr.Block]bool, len(s.blocks))
		for _, b := range s.blocks {
			s.index[b] = true
		}
	}
	return s.index[block]
}

// newOrder also returns the provider blocks that the deletes need.
func newOrder(a *applier) (*order, []*node, hcl.Diagnostics) {
	w := a.walk
	o := &order{applier: a, byBlock: map[addr.Block][]*deleteGroup{}, waits: map[int][]wait{}, gates: map[*node]*task{}, ends: map[*node]*task{}}
	b := builder{ctx: w.ctx, engine: w.engine, graph: w.graph}
	o.lasting = map[addr.Block]bool{}
	for _, c := range a.plan.Changes {
		if c.Action != change.Delete {
			o.lasting[c.Addr.Block()] = true
		}
	}
	successions := o.findSuccessions()
	providers, needed := map[addr.ProviderConfig]*providerNode{}, []*node(nil)
	for _, c := range a.plan.Changes {
		if !c.Action.Deletes() || c.HoldDelete {
			continue
		}
		at := c.Provider
		if at.Key = addr.NoKey; providers[at] == nil {
			if providers[at] = b.storedProvider(at); providers[at] == nil {
				return nil, nil, diag.Errorf(diag.Nowhere, "Provider configuration not present", "The plan deletes %s through %s, which the configuration lacks. Plan again.", c.Addr, at)
			}
			needed = append(needed, providers[at].node)
		}
		o.addDeletion(c, providers[at])
	}
	checking := o.checkReaders()
	if len(o.groups) == 0 && len(checking) == 0 || b.diags.HasErrors() {
		return o, needed, b.diags
	}
	for i, group := range o.groups {
		group.vertex = len(w.graph.nodes) + i
	}
	o.connect()
	o.connectSuccessions(successions)
	o.connectActions()
	o.connectChecks(checking)
	diags := o.breakCycles()
	o.makeTasks()
	return o, needed, diags
}

func (o *order) addDeletion(c *plan.Change, through *providerNode) {
	a, block := o.applier, c.Addr.Block()
	record, r := a.walk.state.Objects[c.Addr], a.walk.graph.resource(block)
	if record == nil {
		return
	}
	d := deletion{change: c, addr: c.Addr, provider: through}
	createFirst := c.Action == change.CreateThenDelete
	if createFirst {
		d.addr = a.deposed[c.Addr]
	} else if c.Action == change.Delete {
		createFirst = c.Addr.Deposed != "" || record.CreateBeforeDestroy || r != nil && r.createFirst && o.lasting[block]
		createFirst = createFirst && !o.taken[c.Addr]
	}
	i := slices.IndexFunc(o.byBlock[block], func(g *deleteGroup) bool { return g.createFirst == createFirst })
	if i < 0 {
		group := &deleteGroup{block: block, createFirst: createFirst}
		i, o.groups, o.byBlock[block] = len(o.byBlock[block]), append(o.groups, group), append(o.byBlock[block], group)
	}
	group := o.byBlock[block][i]
	group.deletions = append(group.deletions, d)
	if o.vacated != nil {
		o.vacated[c.Addr] = group
	}
	group.madeWith.add(a.storedDependencies(c))
	group.depends.add(record.Dependencies)
	if !slices.Contains(group.providers, through) {
		group.providers = append(group.providers, through)
		group.depends.add(a.walk.graph.dependencies(through.node))
	}
}

func (a *applier) storedDependencies(c *plan.Change) []addr.Block {
	at := c.Addr
	if c.MovedFrom != nil {
		at.Instance = *c.MovedFrom
	}
	if record := a.plan.Stored.Objects[at]; record != nil {
		return record.Dependencies
	}
	return nil
}

func (o *order) wait(vertex, on int, how carry, f firmness) {
	o.waits[vertex] = append(o.waits[vertex], wait{on, how, f})
}

// between orders a group and the writes of a block, on the side that the group belongs.
func (o *order) between(group *deleteGroup, writer *resource, how carry, f firmness) {
	if group.createFirst {
		o.wait(group.vertex, writer.node.id, how, f)
	} else {
		o.wait(writer.node.id, group.vertex, how, f)
	}
}

func (o *order) connect() {
	a, g := o.applier, o.applier.walk.graph
	var writers, readers []*resource
	writes, reads := map[*resource]*blockSet{}, map[*resource]bool{}
	for _, c := range a.plan.Changes {
		switch r := g.resource(c.Addr.Block()); {
		case r == nil:
		case c.Action == change.Read:
			if !reads[r] { // it is ordered like a write, against what it depends on
				reads[r], readers = true, append(readers, r)
			}
		case c.Action.Writes():
			if writes[r] == nil {
				writes[r], writers = &blockSet{}, append(writers, r)
				writes[r].add(r.dependencies)
			}
			writes[r].add(a.storedDependencies(c))
		}
	}
	for _, group := range o.groups {
		for _, p := range group.providers {
			o.wait(group.vertex, p.node.id, carryFailure, required)
		}
		// Within a block, one instance's failure must not stop the others, so each
		// half of a replacement looks at the state to see how the other half went.
		if r := g.resource(group.block); writes[r] != nil {
			o.between(group, r, carryNothing, ownReplacement)
		}
		unchanged := sameBlocks(group.madeWith.blocks, group.depends.blocks)
		for _, block := range group.depends.blocks {
			if block == group.block {
				continue
			}
			for _, later := range o.byBlock[block] {
				if unchanged || group.madeWith.has(block) {
					o.wait(later.vertex, group.vertex, carryFailure, betweenDeletes)
				} else {
					o.wait(later.vertex, group.vertex, carryFailure, preferred)
				}
			}
			if r := g.resource(block); writes[r] != nil {
				o.between(group, r, carryFailure, preferred)
			}
		}
	}
	for _, r := range slices.Concat(writers, readers) {
		blocks := g.dependencies(r.node)
		if writes[r] != nil {
			blocks = writes[r].blocks
		}
		for _, block := range blocks {
			for _, group := range o.byBlock[block] {
				o.between(group, r, carryFailure, preferred)
			}
		}
	}
	for _, group := range o.groups {
		for _, r := range a.claims.rivals(group.deletions) {
			if !group.createFirst && r.addr != group.block {
				o.wait(r.node.id, group.vertex, carryNothing, preferred)
			}
		}
	}
}

// breakCycles drops the least firm edge of each cycle.
func (o *order) breakCycles() hcl.Diagnostics {
	nodes := o.applier.walk.graph.nodes
	waitsFor := func(vertex int) (on []int) {
		if vertex < len(nodes) {
			for _, dep := range nodes[vertex].deps {
				on = append(on, dep.id)
			}
		}
		for _, w := range o.waits[vertex] {
			on = append(on, w.on)
		}
		return on
	}
	var diags hcl.Diagnostics
	for {
		cycle := findCycle(len(nodes)+len(o.groups), waitsFor)
		if cycle == nil {
			return diags
		}
		from, weakest := -1, wait{firmness: required}
		for i, vertex := range cycle {
			for _, w := range o.waits[vertex] {
				if w.on == cycle[(i+1)%len(cycle)] && w.firmness < weakest.firmness {
					from, weakest = vertex, w
				}
			}
		}
		o.waits[from] = slices.DeleteFunc(o.waits[from], func(w wait) bool { return w == weakest })
		if weakest.firmness == afterAction {
			diags = append(diags, diag.Errorf(nodes[weakest.on].at, "Cannot order an action",
				"%s must run before %s is replaced, but needs an object that is made only after that. Give the resource create_before_destroy, or use after_create.",
				nodes[weakest.on], o.groups[from-len(nodes)].block)...)
		}
		if weakest.firmness == betweenDeletes {
			diags = append(diags, diag.Warnf(diag.Nowhere, "Deletes cannot keep their order",
				"%s depends on %s, but the order of the other changes does not allow it to be deleted first.",
				o.groups[weakest.on-len(nodes)].block, o.groups[from-len(nodes)].block)...)
		}
	}
}

// makeTasks turns the edges into held tasks, which start releases.
func (o *order) makeTasks() {
	w := o.applier.walk
	nodes := w.graph.nodes
	for _, group := range o.groups {
		group.hold(workFunc(func() *batch {
			gone := make([]bool, len(group.deletions))
			return &batch{
				n:    len(gone),
				each: func(i int) { gone[i] = o.applier.delete(group.deletions[i]) },
				then: func() { group.failed = slices.Contains(gone, false) },
			}
		}))
	}
	for vertex, waits := range o.waits {
		var waiter *task
		if vertex < len(nodes) {
			waiter = newJoin(o.gates, nodes[vertex])
		} else {
			waiter = &o.groups[vertex-len(nodes)].task
		}
		for _, e := range waits {
			if e.on < len(nodes) {
				w.after(waiter, o.end(nodes[e.on]), e.how)
			} else {
				w.after(waiter, &o.groups[e.on-len(nodes)].task, e.how)
			}
		}
	}
}

func newJoin(joins map[*node]*task, n *node) *task {
	joins[n] = &task{}
	joins[n].hold(nil)
	return joins[n]
}

// end is done when all of a node's cells are. They all exist once the cells of
// its module's call are done.
func (o *order) end(n *node) *task {
	if o.ends[n] == nil {
		if t := newJoin(o.ends, n); n.module.call != nil {
			o.applier.walk.after(t, o.end(n.module.call.node), carryFailure)
		}
	}
	return o.ends[n]
}

// attach gives a new cell its place in the order.
func (o *order) attach(c *cell) {
	w := o.applier.walk
	if gate := o.gates[c.node]; gate != nil {
		w.after(&c.task, gate, carryFailure)
	}
	if end := o.ends[c.node]; end != nil {
		w.after(end, &c.task, carryFailure)
	}
}

// start lets the deletes run. The root module's cells must exist.
func (o *order) start() {
	w := o.applier.walk
	for _, group := range o.groups {
		w.release(&group.task)
	}
	for _, joins := range []map[*node]*task{o.gates, o.ends} {
		for _, t := range joins {
			w.release(t)
		}
	}
}
