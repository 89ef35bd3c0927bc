package engine

import (
	"slices"
	"strings"
	"time"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/change"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/provider"
)

// invokeAsked invokes the instances of an action that -invoke names.
func (a *applier) invokeAsked(c *cell, block *action) *batch {
	block.evaluate(c)
	asked := a.invocations[addr.Instance{}]
	if c.failed || len(asked) == 0 || asked[0].Addr.Resource != block.as.at(c) {
		return nil
	}
	return &batch{n: len(asked), each: func(i int) { a.invoke(c.in, asked[i]) }}
}

// invokeAfter invokes what the changes of a resource's instances trigger once they are made.
func (a *applier) invokeAfter(c *cell, t *actionTriggers) *batch {
	changed := c.in.cell(t.resource.node)
	if changed.expansion == nil {
		return nil
	}
	instances := changed.expansion.instances
	failed := make([]bool, len(instances))
	return &batch{
		n:    len(instances),
		each: func(i int) { failed[i] = !a.invokeFor(c.in, t.resource.at(c).Instance(instances[i].Key), "after") },
		then: func() { c.failed = slices.Contains(failed, true) },
	}
}

// invokeFor invokes in order what an instance's change triggers, "before" or "after" it. It stops at a failure.
func (a *applier) invokeFor(in *moduleInstance, at addr.Instance, when string) bool {
	for _, i := range a.invocations[at] {
		if strings.HasPrefix(i.Trigger.Event, when) && !a.invoke(in, i) {
			return false
		}
	}
	return true
}

// beforeDelete lists the actions that must precede a change's delete, since that is its first half.
func (a *applier) beforeDelete(c *plan.Change) []*plan.Invocation {
	if c.Action != change.DeleteThenCreate {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(a.invocations[c.Addr.Instance]), func(i *plan.Invocation) bool { return !precedes(i) })
}

func precedes(i *plan.Invocation) bool { return strings.HasPrefix(i.Trigger.Event, "before") }

// connectActions has the delete of a replacement wait until the actions that precede it can run.
func (o *order) connectActions() {
	a := o.applier
	for _, group := range o.groups {
		seen := map[*action]bool{}
		for _, d := range group.deletions {
			for _, i := range a.beforeDelete(d.change) {
				if block := a.walk.graph.action(i.Addr.Block()); !seen[block] {
					seen[block] = true
					o.wait(group.vertex, block.as.node.id, carryFailure, afterAction)
				}
			}
		}
	}
}

// invokeBeforeDelete invokes the actions that precede a delete, and reports whether the delete may follow.
func (a *applier) invokeBeforeDelete(c *plan.Change) bool {
	if len(a.beforeDelete(c)) == 0 {
		return true
	}
	in, _ := a.walk.findInstance(c.Addr.Module)
	return in != nil && a.invokeFor(in, c.Addr.Instance, "before")
}

// invoke evaluates an action again, now that every value is known, and runs it if it keeps all that the plan showed.
func (a *applier) invoke(in *moduleInstance, i *plan.Invocation) bool {
	w, block := a.walk, in.module.actions[i.Addr.Local]
	c := in.cell(block.as.node)
	if w.stopped() || c.expansion == nil {
		return false
	}
	n, ok := c.expansion.find(i.Addr.Key)
	if !ok {
		return w.report(diag.Errorf(block.as.config.Range, "Planned action is gone", "The configuration no longer has the instance %s. Plan again.", i.Addr))
	}
	v := block.visit(c, c.expansion.instances[n], false)
	if v == nil || v.running() == nil {
		return false
	}
	value, sensitive, ok := v.configuration(v.running())
	if !ok || !v.settled(value) {
		return false
	}
	approved, _ := i.Config.UnmarkDeep()
	stored := change.NullWriteOnly(v.schema.Block, value)
	if len(change.CheckResult(v.schema.Block, approved, stored)) > 0 {
		return v.ok(diag.Errorf(block.as.config.Range, "Action differs from the plan", "The configuration of %s depends on something that changed after the plan, such as a file. Plan again.", i.Addr))
	}
	secret := v.marked(value, sensitive).ContainsMarked() || !stored.RawEquals(value)
	event, start := Event{Step: Invoking, Object: v.addr, Trigger: i.Trigger}, time.Now()
	say := func(phase Phase, message string, elapsed time.Duration) {
		event.Phase, event.Message, event.Elapsed = phase, message, elapsed
		w.emit(event)
	}
	say(Started, "", 0)
	diags := v.running().(provider.Actor).Invoke(w.ctx, v.addr.Type, value, func(message string) {
		if secret {
			message = "(output suppressed due to sensitive value in config)"
		}
		for line := range strings.Lines(message) {
			if line = strings.TrimRight(line, "\r\n"); line != "" {
				say(Progress, line, 0)
			}
		}
	})
	if !v.ok(diags) {
		say(Failed, "", time.Since(start))
		return false
	}
	say(Finished, "", time.Since(start))
	a.mu.Lock()
	defer a.mu.Unlock()
	a.invoked[i] = true
	return true
}

// reportUninvoked names the actions that were to follow a change which was made, and did not succeed.
// The next plan will not have them, since it will not have that change.
func (a *applier) reportUninvoked() {
	for _, i := range a.plan.Invocations {
		if a.invoked[i] || i.Trigger == nil || !strings.HasPrefix(i.Trigger.Event, "after") {
			continue
		}
		at := i.Trigger.Resource.Current()
		if record := a.state.Objects[at]; record != nil && !record.Tainted && record != a.plan.Prior.Objects[at] {
			a.walk.report(diag.Warnf(diag.Nowhere, "Action was not completed",
				"%s was changed, but %s did not run to its end, and no later plan will trigger it. Run it with \"tenon apply -invoke\".", at, i.Addr))
		}
	}
}
