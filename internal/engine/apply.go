package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/change"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/state"
)

// Apply carries out one round, and returns the state that it leaves, even after
// an error. When ctx ends, no further operation starts.
func (e *Engine) Apply(ctx context.Context, p *plan.Plan, recorder state.Recorder) (*state.State, hcl.Diagnostics) {
	g, diags := e.build(ctx)
	if p.Errored {
		diags = append(diags, diag.Errorf(diag.Nowhere, "Cannot apply incomplete plan", "Planning ended with an error. Mend it and plan again.")...)
	}
	if diags.HasErrors() {
		return p.Stored, diags
	}
	g.settleAncestors()
	a := newApplier(p, recorder)
	w := e.newWalk(ctx, g, a, p.Prior, p.Options)
	w.timestamp, a.walk = p.Timestamp, w
	if !w.report(a.prepare()) {
		return p.Stored, append(diags, w.end()...)
	}
	if p.Mode == plan.RefreshOnly && p.Invoke == nil {
		outputs, more := a.refreshedOutputs()
		g.storeOutputs(a.state, outputs)
		a.state.Checks = p.Checks
		return a.state, slices.Concat(diags, more, a.commit())
	}
	if w.report(a.commit()) {
		w.begin(false)
		a.order.start()
		w.work()
		a.conclude()
		w.show()
	}
	diags = append(diags, w.end()...)
	if len(p.Deferred) == 0 || diags.HasErrors() {
		e.carried.release()
	}
	return a.state, tidy(append(diags, a.commit()...))
}

// applier is the phase that makes changes. It holds the plan and the changing state of one round.
type applier struct {
	plainPhase
	walk     *walk
	plan     *plan.Plan
	recorder state.Recorder
	changes  map[addr.Object]*plan.Change
	deferred addr.Patterns[bool]
	// deposed is where each create-first replacement sets its old object aside.
	deposed map[addr.Object]addr.Object
	order   *order
	claims  *claims
	// carries are the ephemeral resources that outlast the round, and shares is
	// what the record of each of their users is to say of that.
	carries map[addr.Resource]*plan.Carried
	shares  map[addr.Object][]string
	// invocations are by the instance that triggers them; those of -invoke by the zero one.
	invocations map[addr.Instance][]*plan.Invocation

	mu         sync.Mutex
	state      *state.State
	reached    map[addr.Object]bool
	begun      map[addr.Object]bool
	invoked    map[*plan.Invocation]bool
	unanswered []state.Intent
}

func newApplier(p *plan.Plan, recorder state.Recorder) *applier {
	a := &applier{
		plan: p, recorder: recorder, state: p.Prior.Clone(),
		changes: make(map[addr.Object]*plan.Change, len(p.Changes)), deposed: map[addr.Object]addr.Object{},
		reached: map[addr.Object]bool{}, begun: map[addr.Object]bool{},
		invocations: map[addr.Instance][]*plan.Invocation{}, invoked: map[*plan.Invocation]bool{},
	}
	for _, i := range p.Invocations {
		by := cmp.Or(i.Trigger, &plan.Trigger{}).Resource
		a.invocations[by] = append(a.invocations[by], i)
	}
	for _, c := range p.Changes {
		a.changes[c.Addr] = c
		switch c.Action {
		case change.Forget:
			delete(a.state.Objects, c.Addr)
		case change.CreateThenDelete:
			key := make([]byte, 4)
			_, _ = rand.Read(key)
			a.deposed[c.Addr] = addr.Object{Instance: c.Addr.Instance, Deposed: hex.EncodeToString(key)}
		}
	}
	for _, d := range p.Deferred {
		if !d.OnlyDeletes() {
			a.deferred.Add(d.Addr, true)
		}
	}
	a.markTriggered()
	return a
}

func (a *applier) prepare() hcl.Diagnostics {
	a.claims = a.gatherClaims()
	order, providers, diags := newOrder(a)
	a.order, a.walk.only = order, a.walk.graph.selection(a.plan.Options, providers)
	return append(diags, a.resume()...)
}

func (a *applier) commit() hcl.Diagnostics {
	a.state.Interrupted = slices.DeleteFunc(slices.Clone(a.state.Interrupted), func(i state.Intent) bool { return a.begun[i.Object] })
	a.state.Interrupted = append(a.state.Interrupted, a.unanswered...)
	return diag.FromError("Cannot save state", a.recorder.Commit(a.state.Clone()))
}

// refreshedOutputs completes the outputs of a refresh-only plan. Those that it could
// not know, as with timestamp() or bcrypt(), are evaluated against the refreshed state.
func (a *applier) refreshedOutputs() ([]*plan.OutputChange, hcl.Diagnostics) {
	g, p := a.walk.graph, a.plan
	options := p.Options
	options.Variables = g.orUnknown(options.Variables)
	w := a.walk.engine.newWalk(a.walk.ctx, g, recaller{}, p.Prior, options)
	w.timestamp, w.only = p.Timestamp, g.newSet()
	var known []*plan.OutputChange
	for _, oc := range p.Outputs {
		if oc.After.IsWhollyKnown() {
			known = append(known, oc)
		} else {
			w.only.include(g.root.outputs[oc.Name].node)
		}
	}
	if len(known) == len(p.Outputs) {
		return known, nil
	}
	w.begin(true) // as in the console, those functions give values
	w.work()
	return append(w.outputChanges(), known...), w.end()
}

// conclude stores outputs and checks, and makes sure that no change was passed over.
func (a *applier) conclude() {
	w := a.walk
	failed := w.diags.HasErrors() || w.ctx.Err() != nil
	w.graph.storeOutputs(a.state, w.outputChanges())
	a.state.Checks = w.checks.list(w.graph)
	if a.plan.Mode == plan.Destroy {
		a.dropData()
	}
	a.reportUninvoked()
	if !failed {
		a.settleShares()
	}
	for _, c := range a.plan.Changes {
		if !failed && (c.Action.Writes() || c.Action == change.Read) && !c.HoldCreate && !a.reached[c.Addr] {
			w.report(diag.Errorf(diag.Nowhere, "Planned change was not made",
				"The configuration no longer has the instance %s. Its keys depend on something that changed after the plan, such as a file. Plan again.", c.Addr))
		}
	}
}

// dropData removes the data sources that no remaining object depends on. They
// stay to the end of a destroy, since providers are configured from them.
func (a *applier) dropData() {
	var used blockSet
	for _, record := range a.state.Objects {
		used.add(record.Dependencies)
	}
	maps.DeleteFunc(a.state.Objects, func(at addr.Object, _ *state.Object) bool {
		return at.Mode == addr.Data && !used.has(at.Block()) && a.walk.mayDelete(at, standing{})
	})
}

// leaveInterrupted has later plans name a create that may have made an object.
func (a *applier) leaveInterrupted(intent state.Intent) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.unanswered = append(a.unanswered, intent)
}

// current is an object's record as it stands now.
func (a *applier) current(at addr.Object) *state.Object {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.state.Objects[at]
}

// begin journals an operation on an object, which must not start if that fails.
func (a *applier) begin(s *subject, operation state.Operation, importID string) error {
	if err := a.recorder.Begin(state.Intent{Object: s.addr, Operation: operation, Provider: s.provider.addr, ImportID: importID}); err != nil {
		s.failed = true
		s.walk.report(diag.FromError("Cannot save state", err))
		return err
	}
	if len(s.walk.state.Interrupted) > 0 {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.begun[s.addr] = true
	}
	return nil
}

// store is the write that makes a record the object's; nil removes it.
func (s *subject) store(record *state.Object) state.Write {
	return state.Write{Addr: s.addr, Object: record}
}

// finish ends the operation on an object, and makes its writes.
func (a *applier) finish(s *subject, writes ...state.Write) bool {
	a.mu.Lock()
	a.state.Apply(writes...)
	a.mu.Unlock()
	ok := s.walk.report(diag.FromError("Cannot save state", a.recorder.Finish(s.addr, writes...)))
	s.failed = s.failed || !ok
	return ok
}
