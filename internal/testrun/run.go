package testrun

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/engine"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/project"
	"github.com/tenon-iac/tenon/internal/sandbox/sim"
	"github.com/tenon-iac/tenon/internal/state"
	"github.com/tenon-iac/tenon/internal/testfile"
)

// add keeps diagnostics, and reports whether the run can go on.
func (r *RunResult) add(diags hcl.Diagnostics) bool {
	r.addAs(statusOf(diags), diags)
	return r.Status != Error
}

// addAs keeps diagnostics that count as the given status, except those that it has already.
func (r *RunResult) addAs(status Status, diags hcl.Diagnostics) {
	r.Status = max(r.Status, status)
	for _, d := range diags {
		repeats := func(earlier *hcl.Diagnostic) bool {
			return earlier.Severity == d.Severity && earlier.Error() == d.Error() && diag.Address(earlier) == diag.Address(d)
		}
		if !slices.ContainsFunc(r.Diags, repeats) {
			r.Diags = append(r.Diags, d)
		}
	}
}

// run carries out one run block, and fills in its result.
func (f *fileRun) run(ctx context.Context, t *turn) {
	run, result := t.run, t.result
	s := f.newScope(run)
	trial, diags := f.prepare(run, s)
	s.awaitAsserted()
	// A run that this one has waited for may have ended in an error.
	if f.halted.Load() || !result.add(diags) {
		return
	}
	opened, diags := f.bench.Open(ctx, trial)
	if !result.add(diags) {
		return
	}
	defer opened.Close()
	planned, diags := opened.Plan()
	if run.PlanOnly {
		result.add(judge(run.Expected, append(diags, unknownChecks(run, planned)...)))
	} else if result.add(beforeApply(run.Expected, diags)) {
		f.willApply(run.Name, trial)
		earlier, last := opened.Apply(planned)
		result.add(append(withoutChecks(earlier), judge(run.Expected, last)...))
	}
	if f.suite.Verbose {
		result.describe(run, planned, opened, trial.State)
	}
	if result.Status == Error {
		return
	}
	f.assert(run, s, opened.Values, result)
	t.outputs = cty.ObjectVal(opened.Values.Outputs())
	if f.suite.Options.Strict && !run.PlanOnly {
		f.probe(ctx, run, result)
	}
}

// prepare loads the run's module, and gives it the test's variables, providers and overrides.
func (f *fileRun) prepare(run *testfile.Run, s *scope) (project.Trial, hcl.Diagnostics) {
	root, diags := f.bench.Load(run.Module, s.available())
	if diags.HasErrors() {
		return project.Trial{}, diags
	}
	variables, more := s.inputs(root.Module)
	o := run.Options
	trial := project.Trial{
		Config: root, State: f.states[run.StateKey],
		Options: plan.Options{SkipRefresh: o.SkipRefresh, Targets: o.Targets, Replace: o.Replace, Variables: variables},
	}
	if o.RefreshOnly {
		trial.Options.Mode = plan.RefreshOnly
	}
	wired := wire(&trial, f.file, run, s)
	return trial, slices.Concat(diags, more, wired)
}

// describe keeps the plan or the state for a verbose view.
func (r *RunResult) describe(run *testfile.Run, planned *plan.Plan, opened *project.TrialRun, memory *project.Memory) {
	switch {
	case planned == nil || planned.Errored:
	case run.PlanOnly:
		r.Plan = planned
	default:
		schemas, diags := opened.Schemas()
		if r.add(diags) {
			r.State, r.Schemas = memory.State(), schemas
		}
	}
}

// assert checks every assertion, whatever came of those before it.
func (f *fileRun) assert(run *testfile.Run, s *scope, values *engine.Values, result *RunResult) {
	for _, assertion := range run.Asserts {
		variables, runs := values.Variables(), map[string]cty.Value{}
		for _, t := range append(assertion.Condition.Variables(), assertion.Message.Variables()...) {
			name := secondName(t)
			if t.RootName() == "run" {
				maps.Copy(runs, s.outputsOf(name))
			}
			if _, declared := variables[name]; t.RootName() != "var" || declared {
				continue
			}
			if value, diags := s.variable(name, nil); result.add(diags) && value != cty.NilVal {
				variables[name] = value
			}
		}
		names := map[string]cty.Value{"var": cty.ObjectVal(variables), "output": cty.ObjectVal(values.Outputs()), "run": cty.ObjectVal(runs)}
		status, diags := values.Assert(assertion, names)
		if status == state.CheckFail {
			result.addAs(Fail, diags)
		} else {
			result.add(diags)
		}
	}
}

// probe fails the run for each thing that a workload in the sandbox needs and is denied.
func (f *fileRun) probe(ctx context.Context, run *testfile.Run, result *RunResult) {
	attempts, diags := f.bench.Probe(ctx)
	result.add(diags)
	for _, a := range attempts {
		if a.Outcome == sim.Denied {
			result.addAs(Fail, diag.Errorf(run.Range, "The probe was denied", "  who:   %s\n  what:  %s\n  where: %s\n  why:   %s", a.Who, a.What, a.Where, a.Why))
		}
	}
}
