package engine

import (
	"errors"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/change"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/provider"
	"github.com/tenon-iac/tenon/internal/schema"
	"github.com/tenon-iac/tenon/internal/state"
)

// settled checks that a configuration is wholly known, as it must be to act on it.
func (v *visit) settled(config cty.Value) bool {
	return schema.WhollyKnown(config) || v.ok(diag.Errorf(diag.Nowhere, "Configuration is still unknown",
		"%s depends on something that this apply leaves out. If you use -target, add what it refers to.", v.addr))
}

// write creates or updates the instance's object.
func (v applyVisit) write(c *plan.Change) {
	old := v.applier.current(v.addr)
	if c.Action == change.DeleteThenCreate && old != nil {
		v.failed = true // the delete failed, or never started, and has said why
		if !v.walk.hasErrors() && v.walk.ctx.Err() == nil {
			v.ok(diag.Errorf(diag.Nowhere, "Cannot order a replacement", "The old object of %s could not be deleted first. Destroy it with -target, then apply.", v.addr))
		}
		return
	}
	if v.running() == nil {
		return
	}
	config, sensitive, ok := v.configuration(v.running())
	if !ok || !v.settled(config) {
		return
	}
	prior := v.absent().Object
	if c.Action == change.Update {
		if prior, ok = v.decode(old); !ok {
			return
		}
	}
	planned, ok := v.replan(c, prior, config)
	if !ok {
		return
	}
	if c.Action != change.DeleteThenCreate && !v.applier.invokeFor(v.cell.in, v.addr.Instance, "before") {
		v.failed = true
		return
	}
	request := provider.ApplyRequest{Type: v.addr.Type, Prior: prior.Value, Planned: planned.Object, Config: config, Meta: v.meta}
	if c.Action == change.Update {
		v.update(c, request, sensitive, prior, old)
	} else {
		v.create(c, request, sensitive, old)
	}
}

// replan plans again now that every value is known, and checks that the result
// is the change that was approved.
func (v *visit) replan(c *plan.Change, prior provider.Object, config cty.Value) (provider.Planned, bool) {
	planned, ok := v.predict(prior, config)
	if !ok {
		return planned, false
	}
	approved, sensitive, _ := schema.Unmark(c.After)
	broken := change.CheckResult(v.schema.Block, approved, planned.Value)
	switch {
	case v.asked != "":
		broken = []error{errors.New("it now asks to defer the change: " + v.asked)}
	case c.Action == change.Update && len(v.replacePaths(prior.Value, planned)) > 0:
		broken = []error{errors.New("the update has turned into a replacement")}
	}
	return planned, v.blame("Provider produced inconsistent final plan", hide(broken, sensitive))
}

// hide takes the values out of errors about sensitive paths.
func hide(broken []error, sensitive []cty.Path) []error {
	for i, err := range broken {
		at, _ := errors.AsType[cty.PathError](err)
		if j := slices.IndexFunc(sensitive, func(p cty.Path) bool { return at.Path.HasPrefix(p) || p.HasPrefix(at.Path) }); j >= 0 {
			broken[i] = sensitive[j].NewErrorf("a sensitive value differs from the plan")
		}
	}
	return broken
}

func (v applyVisit) update(c *plan.Change, request provider.ApplyRequest, sensitive []cty.Path, prior provider.Object, old *state.Object) {
	end := v.watch(Updating, c.Before)
	result := prior
	// If only the sensitivity changes, or nothing after all, the provider has nothing to do.
	if !sameValue(prior.Value, request.Planned.Value) {
		if v.begin(state.OpUpdate, "") != nil {
			end(false, c.Before)
			return
		}
		v.applier.claims.add(&v.subject, request.Planned.Value)
		request.Keep = v.applier.claims.keep(&v.subject, prior.Value)
		result = v.call(request, Updating, sensitive)
	}
	record := old
	if !result.Value.IsNull() {
		if v.failed {
			sensitive = slices.Concat(sensitive, old.Sensitive) // it may still hold the old secret
		}
		record = v.recordOf(result, sensitive, old)
	}
	v.finish(v.store(record))
	end(!v.failed, v.value)
}

func (v applyVisit) create(c *plan.Change, request provider.ApplyRequest, sensitive []cty.Path, old *state.Object) {
	a := v.applier
	// undo is what restores the state if no object comes of the create.
	var undo []state.Write
	if aside, ok := a.deposed[v.addr]; ok && old != nil {
		undo = []state.Write{{Addr: aside}, v.store(old)}
		if !v.finish(state.Write{Addr: aside, Object: old}, v.store(nil)) {
			v.finish(undo...)
			return
		}
	}
	if c.Action == change.ForgetThenCreate && old != nil {
		// The record goes first, so that an interrupted create can be adopted in its place.
		undo = []state.Write{v.store(old)}
		if !v.finish(v.store(nil)) {
			v.finish(undo...)
			return
		}
	}
	if v.begin(state.OpCreate, "") != nil {
		v.finish(undo...)
		return
	}
	end := v.watch(Creating, v.null())
	defer func() { end(!v.failed, v.value) }()
	request.Creating = func(importID string) error { return v.begin(state.OpCreate, importID) }
	a.claims.add(&v.subject, request.Planned.Value)
	request.Keep = a.claims.keep(&v.subject, request.Planned.Value)
	result := v.call(request, Creating, sensitive)
	if result.Value.IsNull() {
		if v.finish(undo...); v.unanswered {
			a.leaveInterrupted(state.Intent{Object: v.addr, Operation: state.OpCreate, Provider: v.provider.addr})
		}
		return
	}
	record := v.recordOf(result, sensitive, nil)
	if record == nil {
		v.finish(undo...)
		return
	}
	if !v.failed && slices.ContainsFunc(v.resource.provisioners, (*provisioner).onCreate) {
		// Until its provisioners have run, the object must not pass for finished.
		unfinished := *record
		unfinished.Tainted = true
		if v.finish(v.store(&unfinished)) && v.begin(state.OpCreate, "") == nil {
			v.provision(v.resource.provisioners, false, v.scope.With("self", v.value))
		}
	}
	record.Tainted = v.failed
	v.finish(v.store(record))
}

// call has the provider make a create or an update. It returns the object as it
// stands afterwards, with a null Value if there is none or nobody can tell.
func (v *visit) call(request provider.ApplyRequest, step Step, sensitive []cty.Path) provider.Object {
	result := v.ask(request, step)
	switch {
	case v.failed:
		result.Value = cty.UnknownAsNull(result.Value)
	case result.Value.IsNull():
		v.blame("Provider produced inconsistent result after apply", []error{errors.New("the object is absent")})
	case v.complete(&result) && !result.Legacy:
		v.blame("Provider produced inconsistent result after apply", hide(change.CheckResult(v.schema.Block, request.Planned.Value, result.Value), sensitive))
	}
	return result.Object
}

// ask passes a request to the provider, and checks the type of its answer.
func (s *subject) ask(request provider.ApplyRequest, step Step) provider.Result {
	if request.Creating == nil {
		request.Creating = func(string) error { return nil }
	}
	request.Progress = func(message string) {
		s.walk.emit(Event{Step: step, Phase: Progress, Object: s.addr, Message: message})
	}
	result, diags := s.running().Apply(s.walk.ctx, request)
	s.unanswered = result.Unanswered
	s.ok(diags)
	s.conforming(&result)
	return result
}

// recordOf sets the instance's value to a written object, and makes its record.
func (v applyVisit) recordOf(object provider.Object, sensitive []cty.Path, old *state.Object) *state.Object {
	v.value = v.marked(object.Value, sensitive)
	record := v.encode(object, sensitive, old)
	if record != old {
		record.Dependencies, record.CreateBeforeDestroy = v.resource.dependencies, v.resource.createFirst
		record.SkipDestroy = v.resource.config.SkipDestroy
		record.Shares = v.applier.shares[v.addr]
	}
	return record
}
