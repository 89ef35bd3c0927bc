package engine

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/change"
	"github.com/tenon-iac/tenon/internal/config"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/lang"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/provider"
)

// planInvocations plans the actions that -invoke names, or that the plan's changes trigger.
// It runs once the rounds are arranged, since an action goes with the round that makes its change.
func (p *planner) planInvocations() {
	if at := p.result.Invoke; at != nil {
		p.planInvoked(*at)
		return
	}
	var deferred addr.Patterns[*plan.Deferral]
	for at, d := range p.deferred {
		deferred.Add(at, d)
	}
	slices.SortFunc(p.triggering, func(a, b *cell) int { return strings.Compare(a.String(), b.String()) })
	for _, c := range p.triggering {
		for i, planned := range c.expansion.changes {
			if planned == nil || !planned.Action.Writes() {
				continue
			}
			f := triggeringChange{cell: c, change: planned, preview: c.deferredBy != nil || planned.HoldCreate}
			invocations := f.invocations(c.expansion.instances[i])
			if planned.HoldCreate && slices.ContainsFunc(invocations, precedes) {
				p.walk.report(diag.Errorf(c.node.at, "Cannot order an action",
					"An action must run before %s is replaced, but the old object goes in this round and the new one waits for a later one. Give the resource create_before_destroy, or use after_create.", planned.Addr))
			}
			if !f.preview {
				p.result.Invocations = append(p.result.Invocations, invocations...)
			} else if d, ok := deferred.Find(planned.Addr.Resource); ok {
				d.Invocations = append(d.Invocations, invocations...)
			}
		}
	}
}

func (p *planner) planInvoked(at addr.Instance) {
	w := p.walk
	a := w.graph.action(at.Block())
	if in, _ := w.findInstance(at.Module); a != nil && in != nil {
		c := in.cell(a.as.node)
		for _, instance := range c.expansion.instances {
			if c.expansion.known && (at.Key == addr.NoKey || at.Key == instance.Key) {
				p.result.Invocations = append(p.result.Invocations, a.plan(c, instance, nil, false)...)
			}
		}
	}
	if len(p.result.Invocations) == 0 && !w.diags.HasErrors() {
		w.report(diag.Errorf(diag.Nowhere, "Invalid action target", "The configuration has no instance of %s. Correct the address, or apply what its keys depend on first.", at))
	}
}

// triggeringChange is a create or an update of an instance whose resource has action triggers.
type triggeringChange struct {
	cell   *cell
	change *plan.Change
	// preview is set if a later round makes the change. Errors are then left to that
	// round, which needs approval for any invocation that was not shown.
	preview bool
}

func (f triggeringChange) ok(diags hcl.Diagnostics) bool {
	if !f.preview {
		f.cell.in.walk.report(diag.WithAddress(diags, f.change.Addr))
	}
	return !diags.HasErrors()
}

// invocations lists what the change triggers, in the order of running.
func (f triggeringChange) invocations(instance lang.Instance) (all []*plan.Invocation) {
	t := f.cell.node.block.(*resource).triggers
	scope := f.cell.in.cell(t.node).scope().For(instance)
	verb := "create"
	if f.change.Action == change.Update {
		verb = "update"
	}
	for _, event := range []string{"before_" + verb, "after_" + verb} {
		for n, block := range t.resource.config.ActionTriggers {
			if !slices.Contains(block.Events, event) || !f.fires(t.conditions[n], scope) {
				continue
			}
			for index, ref := range block.Actions {
				all = append(all, f.invocation(ref, scope, &plan.Trigger{Resource: f.change.Addr.Instance, Event: event, Block: n, Index: index})...)
			}
		}
	}
	return all
}

func (f triggeringChange) fires(condition *lang.Expr, scope lang.Scope) bool {
	value, diags := triggerHolds(condition, scope)
	switch {
	case !f.ok(diags):
		return false
	case value.IsKnown():
		return value.True()
	}
	f.ok(condition.Errorf(scope, "Condition must be known", "The plan must say whether the actions run, and this is not known until apply."))
	return f.preview
}

// invocation plans one entry of a trigger's actions. It gives none after an error.
func (f triggeringChange) invocation(ref config.ActionRef, scope lang.Scope, trigger *plan.Trigger) []*plan.Invocation {
	refuse := func(detail string) []*plan.Invocation {
		f.ok(diag.Errorf(ref.Expr.Range(), "Cannot invoke action", detail, ref.Local))
		return nil
	}
	a := f.cell.in.module.actions[ref.Local]
	c := f.cell.in.cell(a.as.node)
	steps, known, diags := scope.Traversal(ref.Expr)
	switch {
	case !f.ok(diags):
		return nil
	case c.excluded || c.partial || c.expansion == nil:
		return refuse("%s depends on something that this run leaves out. Leave out the resource that triggers it too, or neither.")
	case f.preview && (!known || !c.expansion.known):
		return a.plan(c, a.as.repetition.Unknown(), trigger, true)
	case c.deferredBy != nil && !f.preview:
		return refuse("%s depends on a block that waits for a later round, and the resource that triggers it does not. Add that block to the resource's depends_on.")
	case !known || !c.expansion.known:
		return refuse("Which instance of %s to invoke is not known until apply. Use keys that are known when planning.")
	}
	at, _ := addr.ActionOf(steps)
	i, ok := c.expansion.find(at.Key)
	if !ok {
		return refuse("%s has no such instance. Give a key that its count or for_each has, or none if it has neither.")
	}
	return a.plan(c, c.expansion.instances[i], trigger, f.preview)
}

// plan has the provider check one invocation, unless it is a preview. It gives none after an error.
func (a *action) plan(c *cell, instance lang.Instance, trigger *plan.Trigger, preview bool) []*plan.Invocation {
	v := a.visit(c, instance, preview)
	if v == nil {
		return nil
	}
	running, _ := v.walk.engine.shared(v.walk.ctx, v.source)
	if !preview {
		running = v.running()
	}
	if running == nil {
		return nil
	}
	value, sensitive, ok := v.configuration(running)
	if !ok || !preview && !v.ok(running.(provider.Actor).PlanAction(v.walk.ctx, v.addr.Type, value)) {
		return nil
	}
	shown := v.marked(change.NullWriteOnly(v.schema.Block, value), sensitive)
	return []*plan.Invocation{{Addr: v.addr.Instance, Provider: v.source, Config: shown, Trigger: trigger}}
}
