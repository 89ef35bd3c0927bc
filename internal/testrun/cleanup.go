package testrun

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/change"
	"github.com/tenon-iac/tenon/internal/config"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/mock"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/project"
	"github.com/tenon-iac/tenon/internal/state"
)

// applied is the last run that changed a state. Its module, variables and providers destroy that.
type applied struct {
	run   string
	trial project.Trial
}

// willApply notes a run before it makes anything, so that no failure can lose its objects.
func (f *fileRun) willApply(run string, trial project.Trial) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.applied = slices.DeleteFunc(f.applied, func(a applied) bool { return a.trial.State == trial.State })
	f.applied = append(f.applied, applied{run, trial})
}

// cleanUp destroys each state, the last changed first. It goes on after a failure.
func (f *fileRun) cleanUp(ctx context.Context, result *FileResult) {
	for len(f.applied) > 0 {
		last := f.applied[len(f.applied)-1]
		// Mocked objects need no destroy, unless a provisioner of theirs undoes something real.
		if len(realObjects(last.trial.State.State())) > 0 || provisionsOnDestroy(last.trial.Config) {
			forgotten, diags := f.destroy(ctx, last.trial)
			// The runs have given the warnings.
			diags = slices.DeleteFunc(diags, func(d *hcl.Diagnostic) bool { return d.Severity != hcl.DiagError })
			result.Diags = slices.Concat(result.Diags, diags, f.reportForgotten(forgotten))
		}
		f.mu.Lock()
		left, notice := f.keep(last)
		f.applied = f.applied[:len(f.applied)-1]
		f.mu.Unlock()
		if left != nil {
			result.Left = append(result.Left, left...)
			result.Diags = append(result.Diags, diag.Errorf(diag.Nowhere, "Objects were left behind", "%s", notice)...)
		}
	}
}

func provisionsOnDestroy(root *config.Config) bool {
	for c := range root.All() {
		for _, r := range c.Module.Resources {
			if slices.ContainsFunc(r.Provisioners, func(p *config.Provisioner) bool { return p.OnDestroy }) {
				return true
			}
		}
	}
	return false
}

// destroy removes what a state's runs made, whatever prevent_destroy says. It names the
// real objects that it only forgets: those that were imported, or have destroy = false.
func (f *fileRun) destroy(ctx context.Context, trial project.Trial) (forgotten []string, diags hcl.Diagnostics) {
	for c := range trial.Config.All() {
		for _, r := range c.Module.Resources {
			r.PreventDestroy, r.PreventDestroyIf = false, nil
		}
	}
	trial.Options = plan.Options{Mode: plan.Destroy, Variables: trial.Options.Variables}
	trial.Spared = trial.State.Imported()
	opened, diags := f.bench.Open(ctx, trial)
	if diags.HasErrors() {
		return nil, diags
	}
	defer opened.Close()
	planned, diags := opened.Plan()
	if diags.HasErrors() {
		return nil, diags
	}
	for _, c := range planned.Changes {
		if c.Action == change.Forget && c.SharedWith == nil && !mock.Made(c.Private) {
			forgotten = append(forgotten, c.Addr.String())
		}
	}
	_, diags = opened.Apply(planned)
	return forgotten, diags
}

func (f *fileRun) reportForgotten(names []string) hcl.Diagnostics {
	if len(names) == 0 || f.suite.onlySimulates() {
		return nil
	}
	return diag.Warnf(diag.Nowhere, "Some objects were forgotten, not destroyed",
		"%s imported these, or they have destroy = false:\n  - %s\n\nDelete by hand those that are not wanted.", f.file.Name, strings.Join(names, "\n  - "))
}

// abandon keeps every state that is not cleaned up, when the process must end at once.
// Its error names what is left.
func (f *fileRun) abandon() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	var notices []error
	for _, a := range slices.Backward(f.applied) {
		if left, notice := f.keep(a); left != nil {
			notices = append(notices, errors.New(notice+"\nOperations that were under way may have made more."))
		}
	}
	return errors.Join(notices...)
}

// keep lists the real objects that a state still has, saves them, and says so in words.
func (f *fileRun) keep(a applied) (left []string, notice string) {
	s, imported := a.trial.State.State(), a.trial.State.Imported()
	maps.DeleteFunc(s.Objects, func(at addr.Object, _ *state.Object) bool { return imported[at] })
	left = realObjects(s)
	if left == nil {
		return nil, ""
	}
	notice = "After " + f.file.Name + ", run " + a.run + ", these were not destroyed:\n  - " + strings.Join(left, "\n  - ") + "\n\n"
	if f.suite.onlySimulates() {
		return left, notice + "They were only simulated, and are gone with the sandbox."
	}
	// A later destroy must not take an invented ID to a real cloud.
	maps.DeleteFunc(s.Objects, func(_ addr.Object, o *state.Object) bool { return mock.Made(o.Private) })
	name, err := f.bench.KeepState(s)
	if err != nil {
		return left, notice + "Their state could not be saved (" + err.Error() + "). Delete them by hand."
	}
	return left, notice + "Their state is in " + name + ". Destroy them with that state and the run's module and variables, or delete them by hand."
}

// realObjects names, in order, the managed objects that no mock has made, and those
// whose create was cut short and may have made one.
func realObjects(s *state.State) (names []string) {
	for _, at := range s.Addresses() {
		if at.Mode == addr.Managed && !mock.Made(s.Objects[at].Private) {
			names = append(names, at.String())
		}
	}
	for _, intent := range s.Interrupted {
		if s.Objects[intent.Object] == nil && intent.Operation == state.OpCreate {
			names = append(names, intent.Object.String()+" (its create gave no answer)")
		}
	}
	return names
}
