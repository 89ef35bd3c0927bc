package testrun

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/render"
	"github.com/tenon-iac/tenon/internal/testfile"
)

// Text is the View for people. Errors go to Err, and all else to Out.
type Text struct {
	Out, Err           io.Writer
	OutStyle, ErrStyle render.Style
	// Options' Source must know the test files.
	Options render.DiagnosticOptions
}

// word is a status as the peers print it: an error is a failure too.
func (s Status) word() string { return min(s, Fail).String() }

func (s Summary) String() string {
	counts := fmt.Sprintf("%d passed, %d failed", s.Runs[Pass], s.Runs[Fail]+s.Runs[Error])
	if s.Runs[Skip] > 0 {
		counts += fmt.Sprintf(", %d skipped", s.Runs[Skip])
	}
	if s.Status > Pass {
		return "Failure! " + counts + "."
	}
	return "Success! " + counts + "."
}

// quoting lets diagnostics quote the files that a test file's runs have read, too.
func (f *FileResult) quoting(o render.DiagnosticOptions) render.DiagnosticOptions {
	others := o.Source
	o.Source = func(name string) []byte {
		if text := f.Source(name); text != nil || others == nil {
			return text
		}
		return others(name)
	}
	return o
}

func (t *Text) paint(status Status, text string) string {
	return t.OutStyle.Paint([...]render.Ink{render.Plain, render.Green, render.BoldRed, render.BoldRed}[status], text)
}

func (t *Text) report(file *FileResult, diags hcl.Diagnostics) {
	isError := func(d *hcl.Diagnostic) bool { return d.Severity == hcl.DiagError }
	isWarning := func(d *hcl.Diagnostic) bool { return !isError(d) }
	render.Diagnostics(t.Out, t.OutStyle, slices.DeleteFunc(slices.Clone(diags), isError), file.quoting(t.Options))
	render.Diagnostics(t.Err, t.ErrStyle, slices.DeleteFunc(slices.Clone(diags), isWarning), file.quoting(t.Options))
}

// Found implements View.
func (t *Text) Found([]*testfile.File) {}

// FileStarted implements View.
func (t *Text) FileStarted(file *FileResult) {
	fmt.Fprintf(t.Out, "%s... in progress\n", render.CleanLine(file.Name))
}

// RunEnded implements View.
func (t *Text) RunEnded(file *FileResult, run *RunResult) {
	fmt.Fprintf(t.Out, "  run %q... %s\n", run.Name, t.paint(run.Status, run.Status.word()))
	var err error
	switch {
	case run.Plan != nil:
		err = render.Plan(t.Out, run.Plan, t.OutStyle)
	case run.State != nil:
		err = render.State(t.Out, run.State, run.Schemas, t.OutStyle)
	}
	t.report(file, append(diag.FromError("Cannot show the run", err), run.Diags...))
}

// CleaningUp implements View.
func (t *Text) CleaningUp(file *FileResult) {
	fmt.Fprintf(t.Out, "%s... tearing down\n", render.CleanLine(file.Name))
}

// FileEnded implements View.
func (t *Text) FileEnded(file *FileResult) {
	t.report(file, file.Diags)
	if file.Rehearsal != nil {
		fmt.Fprintf(t.Out, "  %s\n", strings.ReplaceAll(file.Rehearsal.String(), "\n", "\n  "))
	}
	fmt.Fprintf(t.Out, "%s... %s\n", render.CleanLine(file.Name), t.paint(file.Status, file.Status.word()))
}

// Ended implements View.
func (t *Text) Ended(s Summary) { fmt.Fprintf(t.Out, "\n%s\n", t.paint(s.Status, s.String())) }
