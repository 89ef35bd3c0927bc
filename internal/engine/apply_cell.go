package engine

import (
	"cmp"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/change"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/lang"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/state"
)

func (a *applier) applies() bool { return true }

func (a *applier) place(c *cell) { a.order.attach(c) }

func (a *applier) evaluate(c *cell) *batch {
	switch block := c.node.block.(type) {
	case *action:
		return a.invokeAsked(c, block)
	case *actionTriggers:
		return a.invokeAfter(c, block)
	}
	r, isResource := c.node.block.(*resource)
	switch {
	case !isResource:
		c.evaluateAsDrawn()
		c.keepDrawn()
		a.keepPromise(c)
		return nil
	case r.leftOut(c):
		return nil
	case r.addr.Mode == addr.Ephemeral:
		return r.openAll(c, a.carries[r.at(c)] != nil)
	}
	if _, deferred := a.deferred.Find(r.at(c)); deferred {
		c.deferredBy, c.blind = c, true
		return nil
	}
	return r.visitAll(c, func(v *visit) { applyVisit{v, a}.apply() }, nil)
}

// expand leaves a cell whose keys are still unknown to a later round.
func (a *applier) expand(c *cell, r lang.Repetition, scope lang.Scope) *expansion {
	x := a.plainPhase.expand(c, r, scope)
	if x != nil && !x.known && !c.partial {
		c.deferredBy, c.blind = cmp.Or(c.deferredBy, c), true
	}
	return x
}

// applyVisit is the visit of an applier.
type applyVisit struct {
	*visit
	applier *applier
}

func (v applyVisit) begin(operation state.Operation, importID string) error {
	return v.applier.begin(&v.subject, operation, importID)
}

func (v applyVisit) finish(writes ...state.Write) bool {
	return v.applier.finish(&v.subject, writes...)
}

// apply is the step that carries out an instance's planned change.
func (v applyVisit) apply() {
	a := v.applier
	c := a.changes[v.addr]
	switch {
	case c == nil && v.walk.state.Objects[v.addr] == nil && a.plan.Mode == plan.Normal && v.resource.config.Check == nil && v.cell.deferredBy == nil:
		v.ok(diag.Errorf(diag.Nowhere, "Instance was not planned",
			"The plan has no instance %s. Its keys depend on something that changed after the plan, such as a file. Plan again.", v.addr))
		return
	case c == nil || c.Action == change.Delete || c.Action == change.Forget:
		v.recall()
		return
	case c.Import != nil:
		v.watch(Importing, c.Before)(true, c.Before)
	}
	if c.Action == change.NoOp {
		v.value = c.After
		return
	}
	a.mu.Lock()
	a.reached[v.addr] = true
	a.mu.Unlock()
	if c.Action == change.Read {
		v.applyRead()
	} else {
		v.write(c)
	}
}
