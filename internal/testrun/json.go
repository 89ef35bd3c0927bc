package testrun

import (
	"fmt"

	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/plan/planjson"
	"github.com/tenon-iac/tenon/internal/render"
	"github.com/tenon-iac/tenon/internal/testfile"
)

// JSON is the View for programs. It tells of a run or a file only when that has ended.
type JSON struct {
	Stream *render.Stream
	// Options' Source must know the test files.
	Options render.DiagnosticOptions
}

// Found implements View.
func (j *JSON) Found(files []*testfile.File) {
	names, runs := map[string][]string{}, 0
	for _, file := range files {
		names[file.Name] = []string{}
		for _, run := range file.Runs {
			names[file.Name] = append(names[file.Name], run.Name)
			runs++
		}
	}
	j.Stream.Test("test_abstract", "Found "+counted(len(files), "file")+" and "+counted(runs, "run block"), render.TestMessage{Abstract: names})
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// FileStarted implements View.
func (j *JSON) FileStarted(*FileResult) {}

// CleaningUp implements View.
func (j *JSON) CleaningUp(*FileResult) {}

// RunEnded implements View.
func (j *JSON) RunEnded(file *FileResult, run *RunResult) {
	status := &render.TestStatus{Path: file.Name, Run: run.Name, Progress: "complete", Status: run.Status.String()}
	j.Stream.Test("test_run", fmt.Sprintf("%q... %s", run.Name, run.Status.word()), render.TestMessage{File: file.Name, Run: run.Name, RunStatus: status})
	verbose, kind := render.TestMessage{File: file.Name, Run: run.Name}, ""
	var err error
	switch {
	case run.Plan != nil:
		shown := *run.Plan
		shown.Variables = nil // they may be secret
		kind = "test_plan"
		verbose.Plan, err = planjson.Plan(&plan.File{Plan: &shown}, nil)
	case run.State != nil:
		kind = "test_state"
		verbose.State, err = planjson.State(run.State, run.Schemas)
	}
	if kind != "" && err == nil {
		j.Stream.Test(kind, "-verbose flag enabled, printing "+kind[len("test_"):], verbose)
	}
	j.Stream.TestDiagnostics(file.Name, run.Name, append(diag.FromError("Cannot show the run", err), run.Diags...), file.quoting(j.Options))
}

// FileEnded implements View.
func (j *JSON) FileEnded(file *FileResult) {
	j.Stream.TestDiagnostics(file.Name, "", file.Diags, file.quoting(j.Options))
	if file.Rehearsal != nil {
		j.Stream.Rehearsed(file.Rehearsal, file.Name)
	}
	if file.Left != nil {
		cleanup := &render.TestCleanup{}
		for _, object := range file.Left {
			cleanup.Failed = append(cleanup.Failed, render.TestObject{Instance: object})
		}
		j.Stream.Test("test_cleanup", file.Name+" left objects behind", render.TestMessage{File: file.Name, Cleanup: cleanup})
	}
	status := &render.TestStatus{Path: file.Name, Progress: "complete", Status: file.Status.String()}
	j.Stream.Test("test_file", file.Name+"... "+file.Status.word(), render.TestMessage{File: file.Name, FileStatus: status})
}

// Ended implements View.
func (j *JSON) Ended(s Summary) {
	counts := &render.TestSummary{Status: s.Status.String(), Passed: s.Runs[Pass], Failed: s.Runs[Fail], Errored: s.Runs[Error], Skipped: s.Runs[Skip]}
	j.Stream.Test("test_summary", s.String(), render.TestMessage{Summary: counts})
}
