package engine

import (
	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/change"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/lang"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/provider"
	"github.com/tenon-iac/tenon/internal/state"
)

// standing is what the walk has learnt about an address in state. An object is
// deleted only on evidence: a reason is set only if its block is gone, or if
// instances were worked out on the way to it and its key is not among them.
type standing struct {
	reason plan.Reason
	// evaluated is set if the walk got far enough to tell.
	evaluated bool
	// guessed is a cell on the way whose keys are not known. A verdict then rests
	// on its candidates.
	guessed *cell
}

func (w *walk) standing(at addr.Instance) standing {
	r := w.graph.resource(at.Block())
	if r == nil {
		return standing{reason: plan.DeleteNoConfig}
	}
	in, verdict := w.findInstance(at.Module)
	if in == nil {
		return verdict
	}
	c := in.cell(r.node)
	x := c.expansion
	if x == nil || c.failed {
		return standing{}
	}
	if !x.known {
		verdict.guessed = c
	}
	if x.open() {
		return standing{guessed: verdict.guessed}
	}
	if _, ok := x.find(at.Key); !ok && !x.curtailed {
		verdict.reason = surplusReason(r.repetition.Repeat, at.Key.Kind())
	}
	return verdict
}

// findInstance finds a module instance, or says what is known of its absence.
func (w *walk) findInstance(at addr.ModuleInstance) (*moduleInstance, standing) {
	in, guessed := w.root, (*cell)(nil)
	for _, step := range at.Steps() {
		mc := in.module.calls[step.Name]
		if mc == nil {
			return nil, standing{reason: plan.DeleteNoModule, evaluated: true}
		}
		c := in.cell(mc.node)
		x := c.expansion
		if x == nil || c.failed {
			return nil, standing{}
		}
		if !x.known {
			guessed = c
		}
		if x.open() {
			return nil, standing{guessed: guessed}
		}
		i, ok := x.find(step.Key)
		if !ok && x.curtailed {
			return nil, standing{}
		}
		if !ok {
			return nil, standing{reason: plan.DeleteNoModule, evaluated: true, guessed: guessed}
		}
		in = x.children[i]
	}
	return in, standing{evaluated: true, guessed: guessed}
}

func surplusReason(repeat lang.Repeat, key addr.KeyKind) plan.Reason {
	switch {
	case repeat == lang.Count && key == addr.KeyInt:
		return plan.DeleteCountIndex
	case repeat == lang.ForEach && key == addr.KeyString:
		return plan.DeleteEachKey
	case repeat == lang.Enabled && key == addr.KeyNone:
		return plan.DeleteDisabled
	}
	return plan.DeleteWrongRepetition
}

// leftovers maps the objects in state, and those that an interrupted create may
// have made, to their providers.
func (p *planner) leftovers(yield func(addr.Object, addr.ProviderConfig) bool) {
	for at, record := range p.walk.state.Objects {
		if !yield(at, record.Provider) {
			return
		}
	}
	for at, intent := range p.interrupted {
		if intent.ImportID != "" && p.walk.state.Objects[at] == nil && !yield(at, intent.Provider) {
			return
		}
	}
}

// findProviders finds the provider blocks that objects would be deleted through,
// and the protections that have a say in it.
func (p *planner) findProviders() (needed []*node, diags hcl.Diagnostics) {
	w := p.walk
	b := builder{ctx: w.ctx, engine: w.engine, graph: w.graph}
	p.providers = map[addr.ProviderConfig]*providerNode{}
	seen := map[*providerNode]bool{nil: true}
	for at, stored := range p.leftovers {
		if at.Mode != addr.Managed || w.options.Invoke != nil || len(w.options.Targets) > 0 && !w.mayDelete(at, standing{}) {
			continue
		}
		if block := p.providerBlock(&b, at, stored); !seen[block] {
			seen[block], needed = true, append(needed, block.node)
		}
		if r := w.graph.resource(at.Block()); r != nil && r.protection != nil {
			needed = append(needed, r.protection.node)
		}
	}
	return needed, b.diags
}

// providerBlock is the provider block for an object that has no instance in the
// configuration: its resource's, unless only the state can tell which instance.
func (p *planner) providerBlock(b *builder, at addr.Object, stored addr.ProviderConfig) *providerNode {
	if r := p.walk.graph.resource(at.Block()); r != nil && stored.Key == addr.NoKey {
		if block := r.provider.provider.origin(); block.repetition.Repeat == lang.Once {
			return block
		}
	}
	stored.Key = addr.NoKey
	block, ok := p.providers[stored]
	if !ok && b != nil {
		if block = b.storedProvider(stored); block != nil {
			block = block.origin()
		}
		p.providers[stored] = block
	}
	return block
}

// providerCell is the one cell of a provider block, or nil if it was not evaluated.
func (w *walk) providerCell(block *providerNode) *cell {
	in, _ := w.findInstance(addr.ModuleInstance(block.addr.Module))
	if in == nil || in.cell(block.node).providers == nil || in.cell(block.node).failed {
		return nil
	}
	return in.cell(block.node)
}

type leftover struct {
	addr     addr.Object
	provider addr.ProviderConfig
	reason   plan.Reason
	// under is the deferral that the object waits with, if any.
	under *plan.Deferral
	// examined is set, in a destroy, for what a provider depends on.
	examined *state.Object
}

// planLeftovers deals with the objects that no instance in the configuration has claimed.
func (p *planner) planLeftovers() {
	w := p.walk
	var deferred addr.Patterns[*plan.Deferral]
	for at, d := range p.deferred {
		deferred.Add(at, d)
	}
	var work []leftover
	for at, stored := range p.leftovers {
		if p.examined[at] && w.options.Mode != plan.Destroy {
			continue
		}
		s := w.standing(at.Instance)
		l := leftover{addr: at, provider: stored, reason: s.reason}
		if p.examined[at] {
			if l.examined = p.result.Prior.Objects[at]; l.examined == nil {
				continue
			}
		}
		l.under, _ = deferred.Find(at.Resource)
		if l.under == nil && s.guessed != nil && s.guessed.deferredBy != nil && at.Mode == addr.Managed && w.selects(at.Instance) {
			// No candidate has this object's address, yet its module's keys are not known.
			l.under = p.deferral(at.Resource, w.graph.resource(at.Block()).whyDeferred(s.guessed), s.guessed.node, false)
		}
		if l.under != nil && at.Mode == addr.Managed && w.state.Objects[at] != nil {
			l.under.Kept = append(l.under.Kept, at)
		}
		unwanted := w.options.Mode != plan.Normal || s.reason != "" || at.Deposed != "" && (s.evaluated || l.under != nil)
		_, waited := p.earlier.Find(at.Resource)
		switch {
		case !unwanted || w.options.Invoke != nil || s.guessed != nil && l.under == nil && w.options.Mode == plan.Normal:
		case p.result.Round > 1 && !waited || !w.mayDelete(at, s):
		case at.Mode == addr.Managed:
			work = append(work, l)
		case l.under == nil && s.reason != "" && w.options.Mode != plan.Destroy:
			delete(p.result.Prior.Objects, at)
		}
	}
	p.ahead.queueLeftovers(work)
	var t task
	t.hold(workFunc(func() *batch { return &batch{n: len(work), each: func(i int) { p.planLeftover(work[i]) }} }))
	w.release(&t)
	w.work()
}

func (p *planner) planLeftover(l leftover) {
	w := p.walk
	s, waitsWith := p.subjectFor(l)
	if s == nil || w.ctx.Err() != nil {
		return
	}
	prior, ok := p.examineOnce(s, l.examined)
	if r := w.graph.resource(l.addr.Block()); ok && r != nil && l.reason == "" && l.addr.Deposed == "" {
		r.stamp(s.record)
	}
	if ok && s.record != nil && w.options.Mode != plan.RefreshOnly {
		s.planRemoval(prior, l)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	d := l.under
	if d == nil && (waitsWith != nil || s.asked != "") {
		d = p.deferLeftover(l.addr, s.asked, waitsWith)
	}
	if d == nil {
		p.enter(l.addr, s.outcome)
	} else if s.change != nil {
		s.change.Guessed = s.provider.unknown || s.asked != ""
		p.preview(d, s.outcome)
	}
}

// deferLeftover defers an object because its provider asked for that, or because
// that provider's cell is deferred. The caller holds the lock.
func (p *planner) deferLeftover(at addr.Object, asked string, through *cell) *plan.Deferral {
	var d *plan.Deferral
	switch {
	case through == nil:
		d = p.deferral(at.Resource, cause{kind: plan.ProviderAsked, at: diag.Nowhere, waitsFor: []string{asked}}, nil, false)
	case through.blind:
		why := through.deferredBy.cause
		d = p.deferral(at.Resource, cause{kind: plan.UnknownProvider, at: why.at, waitsFor: why.waitsFor}, through.node, false)
	default:
		d = p.deferral(at.Resource, cause{kind: plan.Upstream, at: through.node.at, waitsFor: []string{through.deferredBy.String()}}, through.node, true)
	}
	d.Kept = append(d.Kept, at)
	return d
}

// subjectFor prepares the work on a leftover, and names its provider's
// cell if that is deferred.
func (p *planner) subjectFor(l leftover) (s *subject, waitsWith *cell) {
	w := p.walk
	s = &subject{walk: w, addr: l.addr}
	block := p.providerBlock(nil, l.addr, l.provider)
	if block == nil {
		s.ok(diag.Errorf(diag.Nowhere, "Provider configuration not present",
			"%s was created through %s, which is no longer in the configuration. Put that provider block back until the object is gone, or drop the object with \"tenon state rm\".", l.addr, l.provider))
		return nil, nil
	}
	c := w.providerCell(block)
	if c == nil {
		return nil, nil // left out by -target or -exclude
	}
	if s.provider = (*c.providers)[l.provider.Key]; !c.expansion.known {
		s.provider = &providerInstance{walk: w, block: block, addr: l.provider, unknown: true}
	}
	if s.provider == nil {
		s.ok(diag.Errorf(block.node.at, "Provider instance not present",
			"%s was created through %s, which is no longer in that block's for_each. Keep the provider instance until its objects are gone.", l.addr, l.provider))
		return nil, nil
	}
	s.source = block.addr.Provider
	running, _ := w.engine.shared(w.ctx, s.source)
	if s.schema = running.Schemas().Type(addr.Managed, l.addr.Type); s.schema == nil {
		s.ok(unknownType(running, s.source, l.addr.Local, diag.Nowhere))
		return nil, nil
	}
	if m := w.graph.modules[l.addr.Module.Module()]; m != nil {
		s.meta = m.metas[s.source]
	}
	if c.deferredBy == nil {
		return s, nil
	}
	return s, c
}

// planRemoval plans the delete of an object, or that it be forgotten.
func (s *subject) planRemoval(prior existing, l leftover) {
	w := s.walk
	c := s.newChange(change.Delete, prior.marked, s.null())
	c.Import, c.Private, c.BeforeIdentity = prior.imported, prior.Private, prior.Identity
	if s.addr.Deposed == "" && w.options.Mode != plan.Destroy {
		if c.Reason = l.reason; c.MovedFrom != nil && c.Reason == plan.DeleteNoConfig {
			c.Reason = plan.DeleteNoMoveTarget
		}
	}
	if w.engine.Spared[s.addr] || w.graph.forgets(s.addr, s.record, l.reason != "") {
		c.Action, s.change = change.Forget, c
		return
	}
	if s.addr.Deposed == "" {
		in, _ := w.findInstance(s.addr.Module)
		if r := w.graph.resource(s.addr.Block()); r != nil && !s.ok(r.allowDestroy(in, s.addr.Instance)) {
			return
		}
		s.ok(refuseProvisioners(w.graph.provisioners(s.addr.Block()), change.Delete))
	}
	if !s.provider.unknown {
		planned, diags := s.running().Plan(w.ctx, provider.PlanRequest{Type: s.addr.Type, Prior: prior.Object, Proposed: s.null(), Config: s.null(), Meta: s.meta})
		if !s.ok(diags) {
			return
		}
		if c.Evicts = planned.Evicts; planned.Private != nil {
			c.Private = planned.Private
		}
		if planned.Deferred != "" {
			s.asked = planned.Deferred
		}
	}
	s.change = c
}
