package engine

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/provider"
)

// readAhead starts the reads of a refresh before the walk reaches their objects.
// A read needs only the state and a configured provider, so it need not wait for
// the graph.
//
// It only keeps the provider's answers. The walk examines each object as it would
// anyway, and is handed them in place of a call. So events and diagnostics come
// when they would have, and there are none for an object that the walk never reaches.
//
// A nil *readAhead reads nothing ahead.
type readAhead struct {
	planner *planner
	// ctx is the context of the calls that nothing waits for yet.
	ctx     context.Context
	abandon context.CancelFunc
	// foreseen holds the objects to read as soon as a provider block has been
	// evaluated, in about the order in which the walk will want them.
	foreseen map[*providerNode][]addr.Object

	mu sync.Mutex
	// reads has an entry for each object that was queued. It is nil once the walk has claimed it.
	reads   map[addr.Object]*earlyRead
	lanes   []*lane
	running sync.WaitGroup
	ended   bool
}

// newReadAhead gives nil where a stand-in may serve the objects, since their providers must then stay unconfigured.
func newReadAhead(p *planner) *readAhead {
	w := p.walk
	if w.engine.StandIn != nil || w.engine.ReadInOrder {
		return nil
	}
	a := &readAhead{planner: p, reads: map[addr.Object]*earlyRead{}}
	a.ctx, a.abandon = context.WithCancel(w.ctx)
	a.foreseen = a.foresee()
	w.spare = a.spare
	return a
}

// refreshes reports whether examining an object would read it. terraform_data has nothing to read.
func (a *readAhead) refreshes(at addr.Object) bool {
	p := a.planner
	stored := p.walk.state.Objects[at]
	if stored == nil || at.Mode != addr.Managed || stored.Provider.Provider == addr.Terraform {
		return false
	}
	if from := p.formerAddress(at.Instance); from != nil && from.Type != at.Type {
		return false // it is read in the form that its provider has yet to give it
	}
	return p.plans(at.Resource) && (!p.walk.options.SkipRefresh || p.earlierOf(at.Resource).reread)
}

// foresee finds the objects that are known, before the walk, to be read and through
// which provider block. What -exclude leaves out, and what a target depends on, shows only during it.
func (a *readAhead) foresee() map[*providerNode][]addr.Object {
	w := a.planner.walk
	if len(w.options.Excludes) > 0 || w.options.Invoke != nil {
		return nil
	}
	foreseen, blocks := map[*providerNode][]addr.Object{}, map[*resource]*providerNode{}
	wayOpen := map[*providerNode]bool{}
	for at, stored := range w.state.Objects {
		if stored.Provider.Provider == addr.Terraform || !a.refreshes(at) || w.targeted() && !containedIn(w.options.Targets, at.Instance) {
			continue
		}
		r := w.graph.resource(at.Block())
		block, known := blocks[r]
		switch {
		case r == nil:
			block = a.orphanProvider(at, wayOpen)
		case stored.Provider.Key != addr.NoKey:
			continue
		case !known:
			block = a.soleProvider(r)
			blocks[r] = block
		}
		if block != nil {
			foreseen[block] = append(foreseen[block], at)
		}
	}
	depth := func(at addr.Object) int { return len(w.state.Objects[at].Dependencies) }
	for _, objects := range foreseen {
		slices.SortFunc(objects, func(x, y addr.Object) int { return cmp.Or(cmp.Compare(depth(x), depth(y)), x.Compare(y)) })
	}
	return foreseen
}

// soleProvider is the provider block that is all that a resource's reads must wait for. It is
// nil if each instance picks its own, or if something else may have to open the way first.
func (a *readAhead) soleProvider(r *resource) *providerNode {
	g, block := a.planner.walk.graph, r.provider.provider.origin()
	if block.config != nil && block.config.ForEach != nil {
		return nil
	}
	if slices.ContainsFunc(g.ancestors(r.node).ranks, func(rank int32) bool { return a.mayOpenWay(g.resources[rank], block) }) {
		return nil
	}
	return block
}

// orphanProvider is soleProvider for an object without a block. The walk reads that
// last, so any block may have to open the way. wayOpen keeps the answers.
func (a *readAhead) orphanProvider(at addr.Object, wayOpen map[*providerNode]bool) *providerNode {
	w := a.planner.walk
	block := a.planner.providerBlock(nil, at, w.state.Objects[at].Provider)
	if block == nil {
		return nil
	}
	if _, known := wayOpen[block]; !known {
		wayOpen[block] = !slices.ContainsFunc(w.graph.resources, func(r *resource) bool { return a.mayOpenWay(r, block) })
	}
	if !wayOpen[block] {
		return nil
	}
	return block
}

// mayOpenWay reports whether a block that a provider block does not wait for may do something
// that its reads need, as a tunnel or a program that opens a firewall does. The data sources
// of that provider, of the clouds' and of the language's are taken only to look.
func (a *readAhead) mayOpenWay(r *resource, reader *providerNode) bool {
	if r.addr.Mode != addr.Data && r.addr.Mode != addr.Ephemeral {
		return false
	}
	if _, awaited := slices.BinarySearch(a.planner.walk.graph.ancestors(reader.node).ranks, r.rank); awaited {
		return false
	}
	return r.addr.Mode == addr.Ephemeral || r.source != reader.addr.Provider && r.source != addr.Terraform && a.wideReader(r.source) == nil
}

func (a *readAhead) wideReader(source addr.Provider) provider.WideReader {
	w := a.planner.walk
	running, _ := w.engine.shared(w.ctx, source)
	wide, _ := running.(provider.WideReader)
	return wide
}

// queueProvided queues the foreseen reads of a provider block whose cell has just been evaluated.
func (a *readAhead) queueProvided(c *cell, block *providerNode) {
	if a == nil || c.failed || c.providers == nil || block.node.module.repeats() {
		return
	}
	for _, at := range a.foreseen[block] {
		a.queue(at, (*c.providers)[c.in.walk.state.Objects[at].Provider.Key])
	}
}

// queueInstances queues the reads, not foreseen, of a resource's cell that has just been expanded.
func (a *readAhead) queueInstances(c *cell, r *resource) {
	if a == nil || r.source == addr.Terraform || c.expansion == nil || c.failed || len(c.expansion.instances) < 2 {
		return
	}
	scope := c.scope()
	for _, instance := range c.expansion.instances {
		at := r.at(c).Instance(instance.Key).Current()
		if a.refreshes(at) && c.in.walk.selects(at.Instance) {
			through, _ := r.provider.pick(c.in, scope.For(instance)) // the visit reports what is wrong
			a.queue(at, through)
		}
	}
}

// queueLeftovers queues the reads, not foreseen, of the objects that are about to be planned without an instance.
func (a *readAhead) queueLeftovers(work []leftover) {
	if a == nil {
		return
	}
	for _, l := range work {
		if l.examined != nil || !a.refreshes(l.addr) {
			continue
		}
		block := a.planner.providerBlock(nil, l.addr, l.provider)
		if block == nil {
			continue
		}
		if c := a.planner.walk.providerCell(block); c != nil {
			a.queue(l.addr, (*c.providers)[l.provider.Key])
		}
	}
}

// queue has an object read through a provider instance, which may be nil, unless it was queued before.
func (a *readAhead) queue(at addr.Object, through *providerInstance) {
	if through == nil || through.unknown {
		return
	}
	a.mu.Lock()
	if _, queued := a.reads[at]; !queued {
		l := a.laneOf(through.addr.Provider)
		a.reads[at] = newEarlyRead(through, l)
		l.waiting = append(l.waiting, at)
		a.widen(l)
	}
	a.mu.Unlock()
	a.planner.walk.offerSpare()
}

// claim hands the walk what has been read of an object, if that was through the same provider instance. It may give nil.
func (a *readAhead) claim(s *subject) *earlyRead {
	if a == nil || s.source == addr.Terraform {
		return nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	read := a.reads[s.addr]
	if read == nil || read.through != s.provider {
		return nil
	}
	a.reads[s.addr] = nil
	return read
}

// spare gives an idle worker a read to do, or nil.
func (a *readAhead) spare() func() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, l := range a.lanes {
		if work := a.next(l); work != nil {
			return work
		}
	}
	return nil
}

// next takes a lane's next read that the walk has not claimed, which the caller must run.
// It gives nil if there is none, or if the plan has failed. The caller holds the lock.
func (a *readAhead) next(l *lane) func() {
	w := a.planner.walk
	for len(l.waiting) > 0 && !a.ended && !w.stopped() && !w.hasErrors() {
		at := l.waiting[0]
		l.waiting = l.waiting[1:]
		if read := a.reads[at]; read != nil {
			a.running.Add(1)
			return func() {
				defer a.running.Done()
				a.perform(at, read)
			}
		}
	}
	return nil
}

// perform makes the calls that examining an object will make, and reports nothing.
func (a *readAhead) perform(at addr.Object, read *earlyRead) {
	// A call that panics leaves no answer, so the walk makes it again and reports that.
	defer func() { _ = recover() }()
	w, source := a.planner.walk, read.through.addr.Provider
	running := read.through.quietly()
	if running == nil {
		return
	}
	s := &subject{walk: w, addr: at, source: source, provider: read.through, silent: true, early: read}
	s.schema = running.Schemas().Type(addr.Managed, at.Type)
	if s.schema == nil {
		return
	}
	if m := w.graph.modules[at.Module.Module()]; m != nil {
		s.meta = m.metas[source]
	}
	if object, ok := s.upgrade(running, w.state.Objects[at]); ok {
		_, _ = read.read(a.ctx, running, provider.ReadRequest{Type: at.Type, Prior: object, Meta: s.meta}) // kept for the walk
	}
}

// end waits for the reads that are under way, and starts no more. If the plan has failed it
// asks their providers to stop, unless one of those may yet have to close an ephemeral resource.
func (a *readAhead) end() {
	if a == nil {
		return
	}
	defer a.abandon()
	w := a.planner.walk
	a.mu.Lock()
	a.ended = true
	a.mu.Unlock()
	if w.hasErrors() && !w.graph.ephemeral {
		a.abandon()
	}
	a.running.Wait()
	// A crash fails the other calls too, and only the first to meet it is told why.
	for _, read := range a.reads {
		if read == nil {
			continue
		}
		for _, d := range slices.Concat(read.upgraded.diags, read.current.diags) {
			if diag.Is(d, provider.ErrCrashed) {
				w.report(hcl.Diagnostics{d})
			}
		}
	}
}
