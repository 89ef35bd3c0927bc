package engine

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/lang/funcs"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/state"
)

// Plan validates the configuration and plans the first round. After an error
// the plan is nil, or partial and marked Errored.
func (e *Engine) Plan(ctx context.Context, stored *state.State, options plan.Options) (*plan.Plan, hcl.Diagnostics) {
	e.carried.release()
	return e.plan(ctx, &plan.Plan{Options: options, Round: 1, Timestamp: time.Now().UTC().Truncate(time.Second), Stored: stored}, nil)
}

// Next plans the round after an applied one: only what that one deferred.
func (e *Engine) Next(ctx context.Context, applied *plan.Plan, s *state.State) (*plan.Plan, hcl.Diagnostics) {
	next := &plan.Plan{Options: applied.Options, Round: applied.Round + 1, Timestamp: applied.Timestamp, Stored: s, Drawn: e.carried.storable()}
	return e.plan(ctx, next, applied.Deferred)
}

func (e *Engine) plan(ctx context.Context, round *plan.Plan, earlier []*plan.Deferral) (*plan.Plan, hcl.Diagnostics) {
	g, diags := e.build(ctx)
	if diags.HasErrors() {
		return nil, diags
	}
	g.settleAncestors()
	moved, movedFrom, more := g.applyMoves(round.Stored)
	if diags = append(diags, more...); diags.HasErrors() {
		return nil, diags
	}
	if refusal := checkMovesSelected(round.Options, movedFrom); refusal != nil {
		return nil, append(diags, refusal...)
	}
	found := newHolds()
	for {
		p := &planner{result: *round, movedFrom: movedFrom, holds: found}
		if more := p.prepare(ctx, e, g, moved, earlier); more.HasErrors() {
			return nil, append(diags, more...)
		}
		// Holding a block back defers all that depends on it, which takes another walk.
		if again, more := p.run(); !again {
			diags = tidy(append(diags, more...))
			p.result.Errored, p.result.Promised = diags.HasErrors(), p.promises()
			p.walk.show()
			return &p.result, diags
		}
	}
}

// planner is the phase that works out changes, and gathers the plan of one walk.
type planner struct {
	plainPhase
	walk   *walk
	result plan.Plan

	movedFrom   map[addr.Instance]addr.Instance
	interrupted map[addr.Object]state.Intent
	providers   map[addr.ProviderConfig]*providerNode
	replace     map[addr.Instance]bool

	// earlier is all that the round before deferred.
	earlier addr.Patterns[deferredBefore]
	*holds

	ahead    *readAhead // or nil
	renewals renewals
	needs    map[addr.Block]*need // after the walk

	mu       sync.Mutex
	examined map[addr.Object]bool
	deferred map[addr.Resource]*plan.Deferral // by pattern
	// deferredAt is the node whose round is a deferral's. One that only holds deletes has none.
	deferredAt map[*plan.Deferral]*node
	// withheld keeps what was learnt of the objects that previews delete, in case they are hastened.
	withheld map[*plan.Change]outcome
	// managed lists the cells of managed resources that have triggers or may use ephemeral values.
	managed []*cell
	// optimistic lists the module instances whose known outputs the plan promises.
	optimistic []*moduleInstance
	// triggering lists the cells of resources that have action triggers.
	triggering []*cell
	imports    map[addr.Instance]*importRequest
	planned    nodeSet // the resources that have had an instance planned
}

// deferredBefore is what the round before said of a resource that it deferred.
type deferredBefore struct {
	// whole is false if only deletes waited.
	whole bool
	// guessed is set if its previews were made without the provider.
	guessed bool
	reread  bool
}

func (p *planner) earlierOf(at addr.Resource) deferredBefore {
	before, _ := p.earlier.Find(at)
	return before
}

func (p *planner) prepare(ctx context.Context, e *Engine, g *graph, s *state.State, earlier []*plan.Deferral) hcl.Diagnostics {
	options := p.result.Options
	w := e.newWalk(ctx, g, p, s, options)
	if options.Mode != plan.Normal {
		w.phase = refresher{planner: p}
	}
	w.timestamp, p.walk = p.result.Timestamp, w
	p.result.Prior = s.Clone()
	p.examined, p.deferred, p.imports = make(map[addr.Object]bool, len(s.Objects)), map[addr.Resource]*plan.Deferral{}, map[addr.Instance]*importRequest{}
	p.interrupted = map[addr.Object]state.Intent{}
	p.replace = map[addr.Instance]bool{}
	p.deferredAt, p.withheld = map[*plan.Deferral]*node{}, map[*plan.Change]outcome{}
	for _, intent := range s.Interrupted {
		p.interrupted[intent.Object] = intent
	}
	for _, at := range options.Replace {
		p.replace[at] = true
	}
	for _, d := range earlier {
		guessed := slices.ContainsFunc(d.Previews, func(c *plan.Change) bool { return c.Guessed })
		p.earlier.Add(d.Addr, deferredBefore{whole: !d.OnlyDeletes(), guessed: guessed, reread: d.Reread})
	}
	needed, diags := p.findProviders()
	w.only, p.planned = g.selection(options, needed), g.newSet()
	return diags
}

// run walks the graph and completes the plan, unless it must be walked again.
func (p *planner) run() (again bool, diags hcl.Diagnostics) {
	w, result := p.walk, &p.result
	p.ahead = newReadAhead(p)
	w.begin(false)
	w.work()
	if !w.diags.HasErrors() && w.ctx.Err() == nil {
		p.checkMoves()
		p.checkImports()
	}
	if !w.diags.HasErrors() && w.ctx.Err() == nil {
		p.planLeftovers()
		again = p.arrangeRounds()
	}
	if !again && !w.diags.HasErrors() && w.ctx.Err() == nil {
		p.planInvocations()
	}
	p.ahead.end()
	if diags = w.end(); again && !diags.HasErrors() {
		return true, nil
	}
	// Validating would do the work that met a limit once more.
	if result.Round == 1 && !w.stopped() && !slices.ContainsFunc(diags, funcs.Exceeded) {
		diags = append(diags, p.validateRest(diags)...)
	}
	p.undoUnplannedMoves()
	p.noteTriggered()
	result.Outputs, result.Checks = w.outputChanges(), w.checks.list(w.graph)
	result.Deferred = p.deferrals()
	sortChanges(result.Changes)
	sortChanges(result.Drift)
	for _, d := range result.Deferred {
		sortChanges(d.Previews)
		slices.SortFunc(d.Kept, addr.Object.Compare)
		slices.SortFunc(d.Triggered, addr.Instance.Compare)
	}
	result.Relevant = p.relevant()
	result.Schemas, _ = w.engine.Schemas(w.ctx, result.Prior)
	for _, i := range result.AllInvocations() {
		result.Schemas.Types[i.TypeRef()] = w.graph.action(i.Addr.Block()).as.schema
	}
	if !diags.HasErrors() {
		diags = slices.Concat(diags, p.spareLeftOut(), p.reportInterrupted(), p.remarks())
	}
	return false, diags
}

func sortChanges(changes []*plan.Change) {
	slices.SortFunc(changes, func(a, b *plan.Change) int { return a.Addr.Compare(b.Addr) })
}
