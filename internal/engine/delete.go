package engine

import (
	"errors"

	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/change"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/lang"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/provider"
	"github.com/tenon-iac/tenon/internal/state"
)

// deletion is the delete of one object, alone or as half of a replacement.
type deletion struct {
	change   *plan.Change
	addr     addr.Object // where the object is by the time it is deleted
	provider *providerNode
}

// delete destroys an object, and reports whether it is gone.
func (a *applier) delete(d deletion) bool {
	w, c := a.walk, d.change
	record := a.current(d.addr)
	if record == nil || w.ctx.Err() != nil || !a.invokeBeforeDelete(c) {
		return false
	}
	// The old object of a create-first replacement stays until the new one is good.
	if replacement := a.current(d.addr.Current()); c.Action == change.CreateThenDelete && (replacement == nil || replacement.Tainted) {
		return false
	}
	s := &subject{walk: w, addr: d.addr, source: d.provider.addr.Provider}
	if c.SharedWith != nil || a.overwritten(d) {
		return a.finish(s, s.store(nil))
	}
	if configured := w.providerCell(d.provider); configured != nil {
		s.provider = (*configured.providers)[c.Provider.Key]
	}
	if s.provider == nil {
		return s.ok(diag.Errorf(diag.Nowhere, "Provider instance not present", "%s is needed to delete %s. Plan again.", c.Provider, d.addr))
	}
	if s.running() == nil {
		return false
	}
	if s.schema = s.running().Schemas().Type(addr.Managed, d.addr.Type); s.schema == nil {
		return s.ok(unknownType(s.running(), s.source, d.addr.Local, diag.Nowhere))
	}
	m := w.graph.modules[d.addr.Module.Module()]
	if m != nil {
		s.meta = m.metas[s.source]
	}
	prior, ok := s.decode(record)
	if !ok || a.begin(s, state.OpDelete, "") != nil {
		return false
	}
	end := s.watch(Deleting, c.Before)
	if d.addr.Deposed == "" && !record.Tainted {
		s.provisionDestroy(m, c.Before)
	}
	if !s.failed {
		if c.Action == change.Delete {
			prior.Private = c.Private
		}
		record = a.destroy(s, prior, record)
	}
	a.finish(s, s.store(record))
	end(!s.failed, s.null())
	return !s.failed
}

// destroy has the provider delete an object. It returns what remains of its record.
func (a *applier) destroy(s *subject, prior provider.Object, record *state.Object) *state.Object {
	result := s.ask(provider.ApplyRequest{
		Type: s.addr.Type, Prior: prior.Value, Config: s.null(), Meta: s.meta,
		Planned: provider.Object{Value: s.null(), Private: prior.Private, Identity: prior.Identity},
		Keep:    a.claims.keep(s, prior.Value),
	}, Deleting)
	switch {
	case result.Value.IsNull() && s.failed:
		return record
	case result.Value.IsNull():
		return nil
	case !s.failed:
		s.blame("Provider returned invalid result object after apply", []error{errors.New("the object is still there after its delete")})
	}
	result.Value = cty.UnknownAsNull(result.Value)
	return s.encode(result.Object, record.Sensitive, record)
}

// provisionDestroy runs the object's destroy-time provisioners. They can refer
// only to the object itself, its key and paths.
func (s *subject) provisionDestroy(m *module, self cty.Value) {
	w := s.walk
	provisioners := w.graph.provisioners(s.addr.Block())
	var refs []lang.Ref
	for _, p := range provisioners {
		if p.config.OnDestroy {
			refs = append(refs, p.refs...)
		}
	}
	if len(provisioners) == 0 {
		return
	}
	in := &moduleInstance{walk: w, module: w.graph.root}
	if m != nil {
		in.module = m
	}
	s.provision(provisioners, true, w.functions.Bind(refs, in).For(lang.Instance{Key: s.addr.Key}).With("self", self))
}
