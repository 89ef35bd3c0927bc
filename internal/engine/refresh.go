package engine

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/change"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/provider"
	"github.com/tenon-iac/tenon/internal/schema"
	"github.com/tenon-iac/tenon/internal/state"
)

// existing is an object as it stands before the plan. Its Value is null if
// there is none.
type existing struct {
	provider.Object
	marked   cty.Value
	imported *plan.Import
}

// examine finds the object as it stands: from state, upgraded and refreshed, or
// left by an interrupted create. It sets the outcome's record and drift.
func (p *planner) examine(s *subject) (existing, bool) {
	w := s.walk
	s.movedFrom = p.formerAddress(s.addr.Instance)
	stored := w.state.Objects[s.addr]
	if stored == nil {
		s.examined = true
		if intent, ok := p.interrupted[s.addr]; ok && intent.Operation == state.OpCreate && intent.ImportID != "" && !s.provider.unknown {
			return s.adopt(intent.ImportID)
		}
		return s.absent(), true
	}
	s.early = p.ahead.claim(s)
	defer func() { s.early = nil }()
	object, ok := s.load(stored)
	if !ok {
		return existing{}, false
	}
	before := s.marked(object.Value, stored.Sensitive)
	now := existing{Object: object, marked: before}
	if (!w.options.SkipRefresh || p.earlierOf(s.addr.Resource).reread) && !s.provider.unknown {
		if now.Object, ok = s.read(object, before); !ok {
			return existing{}, false
		}
		now.marked = s.marked(now.Value, stored.Sensitive)
	}
	s.noteDrift(object.Value, now.Value, before, now.marked)
	if s.examined = true; !now.Value.IsNull() {
		s.record = s.encode(now.Object, stored.Sensitive, stored)
	}
	return now, !s.failed
}

// examineOnce is examine, unless this walk has already made the object's record.
func (p *planner) examineOnce(s *subject, record *state.Object) (existing, bool) {
	if record == nil {
		return p.examine(s)
	}
	s.movedFrom = p.formerAddress(s.addr.Instance)
	object, ok := s.decode(record)
	if s.examined, s.record = true, record; !ok {
		return existing{}, false
	}
	return existing{Object: object, marked: s.marked(object.Value, record.Sensitive)}, true
}

func (s *subject) absent() existing {
	return existing{Object: provider.Object{Value: s.null()}, marked: s.null()}
}

// load decodes a stored object through its provider.
func (s *subject) load(stored *state.Object) (provider.Object, bool) {
	from := s.movedFrom
	retyped := from != nil && from.Type != s.addr.Type
	if s.provider.unknown && !retyped {
		return s.decode(stored)
	}
	running := s.running()
	if running == nil {
		return provider.Object{}, false
	}
	if !retyped {
		return s.upgrade(running, stored)
	}
	mover, ok := running.(provider.Mover)
	if !ok {
		return provider.Object{}, s.ok(diag.Errorf(diag.Nowhere, "Move resource state not supported",
			"Provider %s cannot turn %s into %s. Use a removed block and an import block instead.", s.source.Short(), from, s.addr))
	}
	object, diags := mover.Move(s.walk.ctx, stored.Provider.Provider, storedForm(from.Type, stored), s.addr.Type)
	result := provider.Result{Object: object}
	ok = s.ok(diags) && s.conforming(&result) && s.complete(&result)
	return result.Object, ok
}

// formerAddress is where an instance was before this plan moved it, or nil.
func (p *planner) formerAddress(at addr.Instance) *addr.Instance {
	if from, ok := p.movedFrom[at]; ok {
		return &from
	}
	return nil
}

// read asks the provider for the object's current form. If the provider asks
// to defer, the object comes back as it was.
func (s *subject) read(object provider.Object, marked cty.Value) (provider.Object, bool) {
	end := s.watch(Refreshing, marked)
	result, diags := s.early.read(s.walk.ctx, s.running(), provider.ReadRequest{Type: s.addr.Type, Prior: object, Meta: s.meta})
	result.Legacy = true // reads do not say, and normalising suits any provider
	ok := s.ok(diags)
	if ok && result.Deferred != "" {
		s.asked, result.Object = result.Deferred, object
	}
	ok = ok && s.conforming(&result) && s.complete(&result)
	end(ok, marked)
	return result.Object, ok
}

func (s *subject) noteDrift(was, is, before, after cty.Value) {
	action, same := change.Update, schema.RawEquals(was, is)
	switch {
	case s.addr.Deposed != "":
		return
	case is.IsNull():
		action = change.Delete
	case same && s.movedFrom == nil:
		return
	case same:
		action = change.NoOp
	}
	s.drift = s.newChange(action, before, after)
}

func (s *subject) newChange(action change.Action, before, after cty.Value) *plan.Change {
	return &plan.Change{Addr: s.addr, MovedFrom: s.movedFrom, Provider: s.provider.addr, Action: action, Before: before, After: after}
}

// fetch imports an object and reads it. Its Value is null if there is no such object.
func (s *subject) fetch(by plan.Import) (existing, bool) {
	running := s.running()
	if running == nil {
		return existing{}, false
	}
	result, diags := running.Import(s.walk.ctx, provider.ImportRequest{Type: s.addr.Type, ID: by.ID, Identity: by.Identity, Interrupted: by.Adopted})
	if s.asked = result.Deferred; !s.ok(diags) || !s.conforming(&result) {
		return existing{}, false
	}
	if s.asked != "" || result.Value.IsNull() {
		return s.absent(), true
	}
	object, ok := s.read(result.Object, s.marked(result.Value, nil))
	if !ok || object.Value.IsNull() {
		return s.absent(), ok
	}
	if s.examined, s.record = true, s.encode(object, nil, nil); s.record != nil {
		s.record.Tainted = result.Failed
	}
	return existing{Object: object, marked: s.marked(object.Value, nil), imported: &by}, !s.failed
}

// adopt takes over the object of an interrupted create, if it came to exist. It is
// tainted if that create failed, or had provisioners still to run.
func (s *subject) adopt(id string) (existing, bool) {
	found, ok := s.fetch(plan.Import{ID: id, Adopted: true})
	if found.imported != nil && ok {
		r := s.walk.graph.resource(s.addr.Block())
		s.record.Tainted = s.record.Tainted || r != nil && slices.ContainsFunc(r.provisioners, (*provisioner).onCreate)
	}
	return found, ok
}

// refresh is the step for a managed instance when nothing is planned for it.
func (v planVisit) refresh() {
	if now, ok := v.planner.examine(&v.subject); ok && !now.Value.IsNull() {
		v.value = now.marked
		v.resource.stamp(v.record)
	}
}
