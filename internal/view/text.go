package view

import (
	"fmt"
	"io"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/engine"
	"github.com/tenon-iac/tenon/internal/live"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/project"
	"github.com/tenon-iac/tenon/internal/render"
	"github.com/tenon-iac/tenon/internal/state"
	"github.com/tenon-iac/tenon/internal/tally"
)

// TextOptions say where and how to show a run to a person.
type TextOptions struct {
	Out   io.Writer
	Style render.Style
	// Screen, if set, gets a live area, and Out must write above it.
	Screen *live.Screen
	// Concise leaves out the lines about each object. SummaryOnly shows a plan as its summary alone.
	Concise, SummaryOnly bool
	// Automated leaves out hints about what to type next.
	Automated bool
	// PlanShown is called when a plan is about to be written, and Closed when the run is over.
	PlanShown, Closed func()
	// PrintFailure makes diagnostics of an error of writing, or of nil.
	PrintFailure func(error) hcl.Diagnostics
}

// Text shows a run as text.
type Text struct {
	TextOptions
	progress *render.Progress
	// board is nil without a screen.
	board *live.Board
	// planning says that the events are those of a plan.
	planning bool
}

// NewText opens a view, which the caller must close.
func NewText(o TextOptions) *Text {
	if o.Screen == nil {
		return &Text{TextOptions: o, progress: render.NewProgress(o.Out, o.Style)}
	}
	return &Text{TextOptions: o, progress: render.NewResults(o.Out, o.Style), board: live.NewBoard(o.Screen, o.Style)}
}

// Planning implements Run.
func (v *Text) Planning(round, objects int) {
	v.planning = true
	if v.board != nil {
		v.board.Planning(round, objects)
	}
}

// Applying implements Run.
func (v *Text) Applying(round *tally.Round) {
	v.planning = false
	if v.board != nil {
		v.board.Applying(round)
	}
}

// Observe implements Run.
func (v *Text) Observe(e engine.Event) {
	if v.board != nil {
		v.board.Observe(e)
	}
	quiet := v.Concise || v.SummaryOnly && v.planning
	if !quiet {
		v.progress.Observe(e)
	}
}

// Settle implements Run.
func (v *Text) Settle() {
	if v.board != nil {
		v.board.Hide()
	}
	v.progress.Flush()
}

// Gap implements Run.
func (v *Text) Gap() { fmt.Fprintln(v.Out) }

// Close implements Run.
func (v *Text) Close() {
	if v.board != nil {
		v.board.Close()
	}
	v.progress.Close()
	v.Closed()
}

// Note implements Run.
func (v *Text) Note(ink render.Ink, format string, args ...any) {
	fmt.Fprintf(v.Out, "\n%s\n", v.Style.Paragraph(ink, fmt.Sprintf(format, args...)))
}

// Plan implements Run.
func (v *Text) Plan(p *plan.Plan) hcl.Diagnostics {
	v.progress.Expect(p)
	v.PlanShown()
	switch {
	case v.SummaryOnly:
		return nil
	case p.Errored:
		return v.PrintFailure(render.FailedPlan(v.Out, p, v.Style))
	}
	return v.PrintFailure(render.Plan(v.Out, p, v.Style))
}

// Access implements Run.
func (v *Text) Access(lines string) {
	if !v.SummaryOnly {
		v.Note(render.Plain, "%s", lines)
	}
}

// Reviewed implements Run.
func (v *Text) Reviewed(p *plan.Plan) hcl.Diagnostics {
	if p.Errored {
		return nil
	}
	return v.PrintFailure(Summarize(v.Out, p, v.Style, v.SummaryOnly))
}

// Summarize writes a plan's summary if that was asked for, or if a person has just been shown the plan whole.
func Summarize(out io.Writer, p *plan.Plan, style render.Style, asked bool) error {
	if !asked && (!style.Terminal || p.Empty()) {
		return nil
	}
	if !asked {
		fmt.Fprintf(out, "\n%s\n", style.Rule())
	}
	return render.Summary(out, p, style)
}

// SavedPlan implements Run.
func (v *Text) SavedPlan(p *plan.Plan) { v.progress.Expect(p) }

// Planned implements Run.
func (v *Text) Planned(file, command string) {
	if v.Automated || v.SummaryOnly {
		return
	}
	if !v.Style.Terminal { // there the summary has a rule above it
		fmt.Fprintf(v.Out, "\n%s\n", v.Style.Rule())
	}
	if file == "" {
		v.Note(render.Plain, "Note: this plan was not saved with -out, so an apply will make a new one, which may differ.")
		return
	}
	v.Note(render.Plain, "Saved the plan to: %s\n\nTo perform exactly these actions, run:\n    %s", file, command)
}

// Round implements Run.
func (v *Text) Round(number int) {
	fmt.Fprintf(v.Out, "\n%s\n", v.Style.Rule())
	v.Note(render.Bold, "Round %d", number)
}

// Applied implements Run.
func (v *Text) Applied(o project.Outcome) {
	v.Note(render.BoldGreen, "%s", render.Applied(o.Done, o.Mode))
	fmt.Fprintln(v.Out, v.Style.Paragraph(render.Plain, Closing(o)))
}

// Failed implements Run.
func (v *Text) Failed(o project.Outcome, headline string) {
	if r := o.Tally; v.Style.Terminal && r.Succeeded+r.Failed+len(r.Skipped)+len(r.HalfDone) > 0 {
		_ = render.Tally(v.Out, r, v.Style) // the apply has failed already
	}
	v.Note(render.BoldRed, "%s", headline)
}

// Stopped implements Run.
func (v *Text) Stopped(o project.Outcome, command string) {
	v.Note(render.BoldYellow, "%s", StopHeadline(o))
	v.Note(render.Plain, "The state is saved, and the plan of round %d is in %s. To perform it, run:\n    %s", o.Next.Number, o.Next.File, command)
}

// Outputs implements Run.
func (v *Text) Outputs(s *state.State) hcl.Diagnostics {
	if len(s.Outputs) == 0 {
		return nil
	}
	v.Note(render.BoldGreen, "Outputs:")
	v.Gap()
	return v.PrintFailure(render.Outputs(v.Out, s, v.Style))
}
