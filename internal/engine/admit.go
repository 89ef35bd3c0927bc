package engine

import (
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/lang"
)

// censusFrom is about as many instances as are planned in a second.
const censusFrom = 20_000

const tooManyInstances = "Too many instances"

// admit counts instances against the limit for a whole run.
func (c *cell) admit(n int) bool {
	w := c.in.walk
	total := w.instances.Add(int64(n))
	switch before := total - int64(n); {
	case before <= lang.MaxInstances && total > lang.MaxInstances:
		w.report(diag.Errorf(c.node.at, tooManyInstances,
			"With %s, the configuration passes the limit of 500,000 instances, counting each block in each instance of a module as one. Check count and for_each here and on the enclosing modules.", c))
	case total > censusFrom && (w.planner != nil || w.survey != nil):
		w.forecast.check(w)
	}
	c.failed = c.failed || w.overLimit()
	return !c.failed
}

func (w *walk) overLimit() bool { return w.instances.Load() > lang.MaxInstances }

// forecast is how many instances a plan or a survey expects, by its last census.
type forecast struct {
	mu        sync.Mutex
	instances int64
}

// check stops a large plan now if it would pass the limit later, so that it does
// not first plan all that comes before. It takes a census whenever the plan has
// outgrown the last one, and other blocks wait for the answer.
func (f *forecast) check(w *walk) {
	f.mu.Lock()
	defer f.mu.Unlock()
	admitted := w.instances.Load()
	if admitted <= f.instances+censusFrom || admitted > lang.MaxInstances {
		return
	}
	counted, diags := takeCensus(w)
	if f.instances = max(admitted, counted); counted > lang.MaxInstances && w.instances.Add(lang.MaxInstances) <= 2*lang.MaxInstances {
		w.report(slices.DeleteFunc(diags, func(d *hcl.Diagnostic) bool { return d.Summary != tooManyInstances }))
	}
}
