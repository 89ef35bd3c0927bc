package engine

import (
	"sync"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/change"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/state"
)

func (p *planner) evaluate(c *cell) *batch {
	switch block := c.node.block.(type) {
	case *resource:
		return p.planResource(c, block)
	case *importBlock:
		p.requestImports(c, block)
	case *providerNode:
		block.evaluate(c)
		p.deferProvider(c, block)
		p.ahead.queueProvided(c, block)
	case *variable:
		c.ok(block.deprecation(c))
		c.evaluateAsDrawn()
		p.noteOptimism(c, block)
	default:
		c.evaluateAsDrawn()
	}
	return nil
}

func (p *planner) planResource(c *cell, r *resource) *batch {
	if r.leftOut(c) {
		return nil
	}
	if r.addr.Mode == addr.Ephemeral {
		return r.openAll(c, false)
	}
	p.deferIfHeld(c, r.at(c))
	step := func(v *visit) { planVisit{v, p}.plan() }
	if r.addr.Mode == addr.Data {
		// Whether the cell is blind is settled only once it has been expanded.
		wait := sync.OnceValue(func() bool { return r.awaitsChange(c) })
		step = func(v *visit) { planVisit{v, p}.planRead(wait()) }
	}
	return p.visitAll(c, r, step, func(outcomes []outcome) {
		p.deferForInstances(c, r, outcomes)
		p.protectUnforeseen(c, r)
		p.gather(c, r, outcomes, p.hasSurplus(c, r))
	})
}

// refresher is the phase of a destroy or a refresh-only plan. It refreshes
// instances and reads data sources, but plans no write and defers nothing.
type refresher struct {
	plainPhase
	planner *planner
}

func (f refresher) evaluate(c *cell) *batch {
	p := f.planner
	if block, ok := c.node.block.(*providerNode); ok {
		block.evaluate(c)
		p.ahead.queueProvided(c, block)
		return nil
	}
	r, isResource := c.node.block.(*resource)
	switch {
	case !isResource:
		return c.node.block.evaluate(c)
	case r.leftOut(c):
		return nil
	case r.addr.Mode == addr.Ephemeral:
		return r.openAll(c, false)
	}
	step := func(v *visit) { planVisit{v, p}.refresh() }
	if r.addr.Mode == addr.Data {
		wait := r.awaitsChange(c)
		step = func(v *visit) { v.refreshRead(wait) }
	}
	return p.visitAll(c, r, step, func(outcomes []outcome) { p.gather(c, r, outcomes, false) })
}

// visitAll is the resource's, for the instances that this round is about. It starts their reads.
func (p *planner) visitAll(c *cell, r *resource, step func(*visit), then func([]outcome)) *batch {
	work := r.visitAll(c, p.unlessSettled(c, r, step), then)
	p.ahead.queueInstances(c, r)
	return work
}

// unlessSettled has the instances that an earlier round has dealt with taken from state.
func (p *planner) unlessSettled(c *cell, r *resource, step func(*visit)) func(*visit) {
	if p.plans(r.at(c)) {
		return step
	}
	return func(v *visit) {
		if p.walk.state.Objects[v.addr] != nil || r.config.Check != nil {
			v.recall()
		} else {
			step(v)
		}
	}
}

// plans reports whether this round is about a resource, and not an earlier one.
func (p *planner) plans(at addr.Resource) bool { return p.result.Round == 1 || p.earlierOf(at).whole }

// hasSurplus reports whether this round is to delete objects of a cell whose keys are gone.
func (p *planner) hasSurplus(c *cell, r *resource) bool {
	at := r.at(c)
	if r.addr.Mode != addr.Managed || !p.plans(at) {
		return false
	}
	stillThere := 0
	for _, instance := range c.expansion.instances {
		if p.walk.state.Objects[at.Instance(instance.Key).Current()] != nil {
			stillThere++
		}
	}
	return stillThere < len(p.walk.stored()[at])
}

// gather enters the outcomes of a resource's cell into the plan.
func (p *planner) gather(c *cell, r *resource, outcomes []outcome, surplus bool) {
	x := c.expansion
	x.changes, x.writes = make([]*plan.Change, len(outcomes)), c.blind
	for i, o := range outcomes {
		if o.change == nil {
			continue
		}
		x.changes[i] = o.change
		x.writes = x.writes || o.change.Action != change.NoOp && o.change.Reason != plan.ReadInCheck && !o.idle
		if o.likely && x.likely == nil {
			x.likely = map[*plan.Change]bool{}
		}
		if o.likely {
			x.likely[o.change] = true
		}
		if o.change.Action.Replaces() && !o.change.Action.Forgets() {
			p.renewals.addReplaced(p.walk, r.node, o)
		}
	}
	x.pending = x.writes || surplus
	c.changed = c.changed || x.pending

	p.mu.Lock()
	defer p.mu.Unlock()
	if r.addr.Mode == addr.Managed && (len(r.config.ReplaceTriggeredBy) > 0 || r.afterEphemeral) {
		p.managed = append(p.managed, c)
	}
	if r.triggers != nil {
		p.triggering = append(p.triggering, c)
	}
	if c.deferredBy != nil {
		p.deferCell(c, r, outcomes)
		return
	}
	for i, o := range outcomes {
		p.planned[c.node.id] = p.planned[c.node.id] || o.change != nil || o.examined && r.addr.Mode == addr.Data
		p.enter(r.at(c).Instance(x.instances[i].Key).Current(), o)
	}
}

// enter takes one object's outcome. The caller holds the lock.
func (p *planner) enter(at addr.Object, o outcome) {
	if o.examined {
		p.examined[at] = true
		p.result.Prior.Apply(state.Write{Addr: at, Object: o.record})
	}
	if p.result.Mode == plan.Destroy && !p.result.SkipRefresh {
		// As in OpenTofu, a destroy starts from the refreshed state, and says nothing of the way there.
		o.drift = nil
		if o.change != nil {
			o.change.MovedFrom = nil
		}
	}
	if o.change != nil {
		p.result.Changes = append(p.result.Changes, o.change)
	}
	if o.drift != nil {
		p.result.Drift = append(p.result.Drift, o.drift)
	}
}
