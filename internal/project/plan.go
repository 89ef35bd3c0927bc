package project

import (
	"time"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/render"
	"github.com/tenon-iac/tenon/internal/state"
)

// Plan makes round 1 with the run's variables, and shows it. It then reports its
// diagnostics, after the earlier ones that the caller has held back. After an
// error the plan is Errored, or nil if there is not even a partial one.
func (r *Run) Plan(options plan.Options, earlier hcl.Diagnostics) *plan.Plan {
	r.planStarted, r.access = time.Now(), accessCheck{}
	planned, diags := r.makePlan(options)
	return r.review(planned, append(earlier, diags...))
}

func (r *Run) makePlan(options plan.Options) (*plan.Plan, hcl.Diagnostics) {
	options.Variables = r.variables
	stored := r.cloud.withoutAllowedMocks(r.session.State())
	r.progress.Planning(1, objectsToRead(stored, options))
	planned, diags := r.engine.Plan(r.ctx, stored, options)
	r.progress.Settle()
	return planned, diags
}

// review shows a round that has been planned, with all that bears on approving
// it. Every round of plan and apply passes through here.
func (r *Run) review(planned *plan.Plan, diags hcl.Diagnostics) *plan.Plan {
	diags = append(diags, r.interruption(diags)...)
	if planned != nil {
		planned.Errored = planned.Errored || diags.HasErrors()
		if note := r.describe(); note != "" && planned.Round == 1 {
			r.progress.Note(render.Cyan, "%s", note)
			r.noteAssumed()
		}
		diags = append(diags, r.progress.Plan(planned)...)
		diags = append(diags, r.accessFindings(planned)...)
		diags = append(diags, r.showAccess(planned)...)
		planned.Errored = planned.Errored || diags.HasErrors()
	}
	r.report(diags)
	if planned != nil && r.report(r.progress.Reviewed(planned)) {
		planned.Errored = true
	}
	return planned
}

// objectsToRead is 0 if the plan reads none, or only some.
func objectsToRead(s *state.State, options plan.Options) (n int) {
	if options.SkipRefresh || len(options.Targets)+len(options.Excludes) > 0 || options.Invoke != nil {
		return 0
	}
	for at := range s.Objects {
		if at.Mode == addr.Managed {
			n++
		}
	}
	return n
}
