package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/kballard/go-shellquote"

	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/project"
	"github.com/tenon-iac/tenon/internal/render"
	"github.com/tenon-iac/tenon/internal/view"
)

const applyAbout = `Makes a plan, asks for approval and carries it out; or carries out a saved PLAN without asking.

Deferred blocks follow in later rounds. A round goes ahead if it stays within the previews that were approved, and otherwise tenon asks again. A saved plan cannot ask, so it stops there; one made with -converge=false stops before every later round. Exit code 3 means that a round needs approval, and that its plan has been saved.`

func applyCommand(a *app, f *flags) runner {
	pf := a.planningFlags(f)
	f.statePaths()
	pf.modeFlags(f)
	f.refuse("converge", "Here it has no meaning: give it to \"tenon plan -out=FILE\".")
	return a.applyRunner(f, pf)
}

func destroyCommand(a *app, f *flags) runner {
	pf := a.planningFlags(f)
	f.statePaths()
	pf.destroy = true
	return a.applyRunner(f, pf)
}

func (a *app) applyRunner(f *flags, pf *planFlags) runner {
	f.BoolVar(&pf.mayForget, "suppress-forget-errors", false, "Exit with 0 from a destroy that leaves objects with destroy = false.")
	auto := f.Bool("auto-approve", false, "Do not ask for approval, of any round.")
	return func(ctx context.Context, args []string) hcl.Diagnostics {
		v := a.openView(pf.looks)
		defer v.Close()
		switch {
		case len(args) == 1:
			return a.applySaved(ctx, args[0], pf, v)
		case pf.looks.json && !*auto:
			return errorf("Plan file or auto-approve required", "With -json, tenon cannot ask for approval. Apply a saved plan, or add -auto-approve.")
		case *auto:
			return a.applyFresh(ctx, pf, v, project.AutoApprove)
		default:
			return a.applyFresh(ctx, pf, v, project.Interactive)
		}
	}
}

func (a *app) applyFresh(ctx context.Context, pf *planFlags, v view.Run, mode project.Approval) (diags hcl.Diagnostics) {
	run, diags := a.openToPlan(ctx, pf, v)
	if diags.HasErrors() {
		return diags
	}
	defer a.close(run, &diags)
	first := run.Plan(pf.options, diags)
	if first == nil || first.Errored {
		return nil
	}
	return a.conclude(ctx, run.Apply(first, mode), pf, v)
}

func (a *app) applySaved(ctx context.Context, path string, pf *planFlags, v view.Run) (diags hcl.Diagnostics) {
	p := a.project(pf.flags)
	file, err := p.LoadPlan(path)
	if err != nil {
		return diag.FromError("Cannot read the saved plan", err)
	}
	if diags := pf.resolve(); diags != nil {
		return diags
	}
	if diags := file.CheckOptions(pf.options); diags != nil {
		return diags
	}
	run, opening := p.Open(ctx, project.Request{Operation: pf.flags.Name(), MayBeEmpty: true, Progress: v, Saved: file})
	if a.report(opening) {
		return nil
	}
	defer a.close(run, &diags)
	return a.conclude(ctx, run.ApplySaved(), pf, v)
}

// conclude shows how an apply ended, and sets the exit code.
func (a *app) conclude(ctx context.Context, o project.Outcome, pf *planFlags, v view.Run) hcl.Diagnostics {
	switch o.Ending {
	case project.Completed:
		v.Applied(o)
		if o.Mode != plan.Destroy {
			return v.Outputs(o.State)
		}
		if !pf.mayForget {
			return o.KeptError()
		}
	case project.Stopped:
		paths := pf.flags.options.Paths
		command := a.applyCommandFor(pf.flags, o.Next.File, cmp.Or(paths.Out, paths.In))
		v.Stopped(o, command)
		// Pipelines show only the errors of a step that fails.
		a.report(needsApproval(o.Next, command))
		a.exitCode = exitNeedsApproval
	case project.Declined:
		a.say(render.Plain, "%s cancelled.", verbOf(o.Mode))
		a.exitCode = exitError
	case project.Failed:
		ending := "failed"
		if ctx.Err() != nil {
			ending = "interrupted"
		}
		v.Failed(o, fmt.Sprintf("%s %s after %s. %s", verbOf(o.Mode), ending, render.Done(o.Done), view.Timing(o)))
		a.exitCode = exitError
	case project.Unapproved:
		a.exitCode = exitError
	}
	return nil
}

func needsApproval(next project.NextRound, command string) hcl.Diagnostics {
	why := "The plan was saved with -converge=false, so each later round needs an approval of its own."
	if len(next.Objections) > 0 {
		why = "It goes beyond what was previewed:" + project.ListObjections(next.Objections)
	}
	return errorf(fmt.Sprintf("Round %d needs approval", next.Number),
		"%s\n\nThe earlier rounds are done, and their state is saved. Review this round, which is saved in %s, and then run:\n    %s\n\nOr plan and apply again.", why, next.File, command)
}

// applyCommandFor is the command line that applies a plan file of this run.
func (a *app) applyCommandFor(f *flags, file, statePath string) string {
	words := []string{"tenon"}
	if a.chdir != "" {
		words = append(words, "-chdir="+a.chdir)
	}
	words = append(words, "apply")
	if f.options.Cloud.Sandbox {
		words = append(words, "-sandbox")
	}
	for _, name := range f.options.Cloud.Allow {
		words = append(words, "-sandbox-allow="+name)
	}
	if statePath != "" {
		words = append(words, "-state="+statePath)
	}
	return shellquote.Join(append(words, file)...)
}

func verbOf(mode plan.Mode) string {
	if mode == plan.Destroy {
		return "Destroy"
	}
	return "Apply"
}
