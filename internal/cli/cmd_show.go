package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/plan/planjson"
	"github.com/tenon-iac/tenon/internal/project"
	"github.com/tenon-iac/tenon/internal/render"
	"github.com/tenon-iac/tenon/internal/schema"
	"github.com/tenon-iac/tenon/internal/state"
	"github.com/tenon-iac/tenon/internal/view"
)

const showAbout = `Shows the current state, or FILE, which is a saved plan or a state file. The JSON forms hold sensitive values in the clear.`

// showRun is one run of the show command.
type showRun struct {
	*app
	project       *project.Project
	json, summary bool
}

func showCommand(a *app, f *flags) runner {
	s := &showRun{app: a}
	f.vars()
	f.cloud()
	f.BoolVar(&s.json, "json", false, "Print JSON.")
	f.BoolVar(&s.summary, "summary", false, summaryHelp)
	current := f.Bool("state", false, "Show the current state. This is the default.")
	planFile := f.String("plan", "", "Show the saved plan in `FILE`.")
	const inPlan = "A plan's JSON form holds the configuration."
	f.refuse("config", inPlan)
	f.refuse("module", inPlan)
	a.sensitiveFlag(f)
	return func(ctx context.Context, args []string) hcl.Diagnostics {
		s.project = a.project(f)
		switch {
		case *current && *planFile != "", len(args) > 0 && (*current || *planFile != ""):
			return errorf("Conflicting things to show", "Give only one of -state, -plan=FILE and FILE.")
		case s.summary && (s.json || *planFile == "" && len(args) == 0):
			return errorf("Invalid -summary option", "It shows a saved plan as text. Name a plan file, and leave out -json.")
		case *planFile != "":
			return s.showFile(ctx, *planFile, false)
		case len(args) > 0:
			return s.showFile(ctx, args[0], !s.summary)
		}
		stored, diags := s.project.ReadState(ctx)
		if a.report(diags) {
			return nil
		}
		return s.showState(ctx, stored)
	}
}

func (s *showRun) showFile(ctx context.Context, path string, mayBeState bool) hcl.Diagnostics {
	file, err := s.project.LoadPlan(path)
	if err == nil {
		return s.showPlan(file)
	}
	if !mayBeState || !errors.Is(err, plan.ErrNotPlan) {
		return diag.FromError("Cannot read the file", err)
	}
	stored, diags := s.readStateFile(s.project, path)
	if diags.HasErrors() {
		return errorf("Cannot read the file", "%s is not a saved plan, and does not read as a state either: %s.", path, diags[0].Detail)
	}
	return s.showState(ctx, stored)
}

// showPlan needs no provider, since a plan file holds its schemas.
func (s *showRun) showPlan(file *project.SavedPlan) hcl.Diagnostics {
	cfg, diags := s.project.SavedConfig(file)
	if diags.HasErrors() {
		return diags
	}
	if s.json {
		return s.printDocument(planjson.Plan(file.File, cfg))
	}
	if note := file.Describe(cfg); note != "" {
		s.say(render.Cyan, "%s", note)
	}
	switch {
	case len(file.Plan.Deferred) == 0:
	case file.Converge || file.Plan.Indivisible():
		s.say(render.Yellow, "Applying this plan also approves the deferred work, as previewed.")
	default:
		s.say(render.Yellow, "Saved with -converge=false: applying this plan stops before the deferred work.")
	}
	var err error
	if !s.summary {
		err = render.Plan(s.stdout, file.Plan, s.outStyle)
	}
	return printFailure(cmp.Or(err, view.Summarize(s.stdout, file.Plan, s.outStyle, s.summary)))
}

func (s *showRun) showState(ctx context.Context, stored *state.State) hcl.Diagnostics {
	var schemas schema.Set
	if len(stored.Objects) > 0 {
		var diags hcl.Diagnostics
		schemas, diags = s.project.SchemasFor(ctx, stored)
		if s.report(diags) {
			return nil
		}
	}
	switch {
	case s.json:
		return s.printDocument(planjson.State(stored, schemas))
	case stored.Lineage == "" && len(stored.Objects) == 0:
		s.say(render.Plain, "No state.%s", s.project.SandboxHint())
		return nil
	default:
		return printFailure(render.State(s.stdout, stored, schemas, s.outStyle))
	}
}
