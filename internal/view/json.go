package view

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/engine"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/project"
	"github.com/tenon-iac/tenon/internal/render"
	"github.com/tenon-iac/tenon/internal/state"
	"github.com/tenon-iac/tenon/internal/tally"
)

// JSON shows a run as one JSON message a line.
type JSON struct {
	Stream                 *render.Stream
	Concise, ShowSensitive bool
}

// Diagnostics sends diagnostics at once.
func (v *JSON) Diagnostics(diags hcl.Diagnostics, o render.DiagnosticOptions) {
	// A program wants each diagnostic with its own place.
	o.ConsolidateWarnings = false
	v.Stream.Diagnostics(diags, o)
	v.Stream.Flush()
}

// Observe implements Run.
func (v *JSON) Observe(e engine.Event) {
	if !v.Concise {
		v.Stream.Observe(e)
	}
}

// Planning implements Run.
func (v *JSON) Planning(int, int) {}

// Applying implements Run.
func (v *JSON) Applying(*tally.Round) {}

// Access implements Run.
func (v *JSON) Access(lines string) { v.Stream.Log(lines) }

// Reviewed implements Run.
func (v *JSON) Reviewed(*plan.Plan) hcl.Diagnostics { return nil }

// Failed implements Run.
func (v *JSON) Failed(_ project.Outcome, headline string) { v.Stream.Log(headline) }

// Settle implements Run.
func (v *JSON) Settle() { v.Stream.Flush() }

// Gap implements Run.
func (v *JSON) Gap() {}

// Close implements Run.
func (v *JSON) Close() { v.Stream.Close() }

// Note implements Run.
func (v *JSON) Note(_ render.Ink, format string, args ...any) {
	v.Stream.Log(fmt.Sprintf(format, args...))
}

// Plan implements Run.
func (v *JSON) Plan(p *plan.Plan) hcl.Diagnostics {
	v.Stream.Expect(p)
	v.Stream.Plan(p)
	return nil
}

// SavedPlan implements Run.
func (v *JSON) SavedPlan(p *plan.Plan) {
	v.Stream.Expect(p)
	v.Stream.SavedPlan(p)
}

// Planned implements Run.
func (v *JSON) Planned(string, string) {}

// Round implements Run.
func (v *JSON) Round(number int) { v.Stream.Log(fmt.Sprint("Round ", number)) }

// Applied implements Run.
func (v *JSON) Applied(o project.Outcome) {
	v.Stream.Applied(o.Done, o.Mode)
	if o.Rehearsal != nil {
		v.Stream.Rehearsed(o.Rehearsal, "")
	}
}

// Stopped implements Run.
func (v *JSON) Stopped(o project.Outcome, _ string) {
	v.Stream.Stopped(StopHeadline(o), o.Next.Number, o.Next.File, o.Next.Objections)
}

// Outputs implements Run.
func (v *JSON) Outputs(s *state.State) hcl.Diagnostics {
	return diag.FromError("Cannot print the outputs", v.Stream.Outputs(s.Outputs, v.ShowSensitive))
}
