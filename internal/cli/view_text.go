package cli

import (
	"os"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/engine"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/project"
	"github.com/tenon-iac/tenon/internal/render"
	"github.com/tenon-iac/tenon/internal/state"
	"github.com/tenon-iac/tenon/internal/view"
)

type textView struct {
	*app
	progress *render.Progress
	concise  bool
}

func (v *textView) Observe(e engine.Event) {
	if !v.concise {
		v.progress.Observe(e)
	}
}

func (v *textView) Settle() { v.progress.Flush() }

func (v *textView) Gap() { v.printf("\n") }

func (v *textView) Close() {
	v.progress.Close()
	v.holdWarnings = false
	v.report(nil)
}

func (v *textView) Note(ink render.Ink, format string, args ...any) {
	v.printf("\n")
	v.say(ink, format, args...)
}

func (v *textView) Plan(p *plan.Plan) hcl.Diagnostics {
	v.progress.Expect(p)
	v.holdWarnings = false
	if p.Errored {
		return printFailure(render.FailedPlan(v.stdout, p, v.outStyle))
	}
	return printFailure(render.Plan(v.stdout, p, v.outStyle))
}

func (v *textView) SavedPlan(p *plan.Plan) { v.progress.Expect(p) }

func (v *textView) Planned(file, command string) {
	if automated() {
		return
	}
	v.printf("\n%s\n", v.outStyle.Rule())
	if file == "" {
		v.Note(render.Plain, "Note: this plan was not saved with -out, so an apply will make a new one, which may differ.")
		return
	}
	v.Note(render.Plain, "Saved the plan to: %s\n\nTo perform exactly these actions, run:\n    %s", file, command)
}

func (v *textView) Round(number int) {
	v.printf("\n%s\n", v.outStyle.Rule())
	v.Note(render.Bold, "Round %d", number)
}

func (v *textView) Applied(o project.Outcome) {
	v.Note(render.BoldGreen, "%s", render.Applied(o.Done, o.Mode))
	v.say(render.Plain, "%s", view.Closing(o))
}

func (v *textView) Stopped(o project.Outcome, command string) {
	v.Note(render.BoldYellow, "%s", view.StopHeadline(o))
	v.Note(render.Plain, "The state is saved, and the plan of round %d is in %s. To perform it, run:\n    %s", o.Next.Number, o.Next.File, command)
}

func (v *textView) Outputs(s *state.State) hcl.Diagnostics {
	if len(s.Outputs) == 0 {
		return nil
	}
	v.Note(render.BoldGreen, "Outputs:")
	v.printf("\n")
	return printFailure(render.Outputs(v.stdout, s, v.outStyle))
}

// automated reports whether hints about what to type next are unwanted.
func automated() bool { return os.Getenv("TF_IN_AUTOMATION") != "" }
