// Package testrun runs test files, and shows their results.
//
//	suite            the files of a directory, in order or side by side
//	file, cleanup    the runs of one file, and the removal of what they made
//	order            which runs wait for which
//	run, expect      one run: its plan or apply, its assertions and expected failures
//	scope            the variables and the earlier runs, as a test file sees them
//	wiring, override_module
//	                 a run's providers, mocks and overrides
//	view, text, json, junit
//	                 what is shown
package testrun

import (
	"context"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/hashicorp/hcl/v2"
	"golang.org/x/sync/errgroup"

	"github.com/tenon-iac/tenon/internal/ambient"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/project"
	"github.com/tenon-iac/tenon/internal/render"
	"github.com/tenon-iac/tenon/internal/schema"
	"github.com/tenon-iac/tenon/internal/state"
	"github.com/tenon-iac/tenon/internal/testfile"
)

// Status is how a run, a file or a suite ended. A group has the greatest of its parts.
type Status uint8

// The statuses. After Error, the rest of the file is skipped.
const (
	Skip  Status = iota
	Pass         // all went as the test said
	Fail         // an assertion or the probe does not hold
	Error        // the run could not be carried out as written
)

func (s Status) String() string { return [...]string{"skip", "pass", "fail", "error"}[s] }

// RunResult is what came of one run block.
type RunResult struct {
	Name    string
	Status  Status
	Diags   hcl.Diagnostics
	Started time.Time
	Elapsed time.Duration

	// With Suite.Verbose, a run that only plans has Plan, and one that applies has State and Schemas.
	Plan    *plan.Plan
	State   *state.State
	Schemas schema.Set
}

// FileResult is what came of one file.
type FileResult struct {
	Name   string
	Status Status
	Runs   []*RunResult
	// Diags belong to no run: they come from setting up and from cleaning up.
	Diags hcl.Diagnostics
	// Left lists the objects that could not be destroyed.
	Left []string
	// Rehearsal is set in the sandbox, and is about all that the runs applied.
	Rehearsal *render.Rehearsal
	// Source gives the text of a file that a diagnostic names, or nil.
	Source func(filename string) []byte
}

// Summary counts the runs of a suite.
type Summary struct {
	Status Status
	Runs   [Error + 1]int // by Status
}

// Suite is the test files of a working directory.
type Suite struct {
	Env     ambient.Env
	Options project.Options
	// Host takes what must be done if the process is made to end at once. It is called concurrently.
	Host project.View
	View View
	// Filter, if not empty, names the only files to run.
	Filter  []string
	Verbose bool
}

// Find reads the files that the suite is to run, with p, which can then quote them.
func (s *Suite) Find(p *project.Project) ([]*testfile.File, hcl.Diagnostics) {
	var wanted []string
	for _, name := range s.Filter {
		wanted = append(wanted, path.Clean(filepath.ToSlash(name)))
	}
	files, diags := p.TestFiles(func(name string) bool { return wanted == nil || slices.Contains(wanted, name) })
	for _, name := range wanted {
		if !slices.ContainsFunc(files, func(f *testfile.File) bool { return f.Name == name }) {
			diags = append(diags, diag.Errorf(diag.Nowhere, "Unknown test file", "-filter names %s, which is not a test file here. Give its path from the working directory, such as tests/main.tftest.hcl.", name)...)
		}
	}
	return files, diags
}

// Run runs files and cleans up after each. When ctx ends, the runs that have not
// begun are skipped, cleaning up still takes place, and the suite does not pass.
func (s *Suite) Run(ctx context.Context, files []*testfile.File) (Summary, []*FileResult) {
	s.View.Found(files)
	var results []*FileResult
	// Files may run side by side only if they can share nothing real.
	if s.onlySimulates() {
		results = s.runSideBySide(ctx, files)
	} else {
		for _, file := range files {
			results = append(results, s.runFile(ctx, file, s.View))
		}
	}
	summary := Summary{Status: Pass}
	for _, file := range results {
		summary.Status = max(summary.Status, file.Status)
		for _, run := range file.Runs {
			summary.Runs[run.Status]++
		}
	}
	if ctx.Err() != nil {
		summary.Status = Error
	}
	s.View.Ended(summary)
	return summary, results
}

// onlySimulates reports whether nothing that the suite does can be real.
func (s *Suite) onlySimulates() bool {
	return s.Options.Cloud.Sandbox && len(s.Options.Cloud.Allow) == 0
}

// runSideBySide shows each file whole, once it and all before it have ended.
func (s *Suite) runSideBySide(ctx context.Context, files []*testfile.File) (results []*FileResult) {
	ended := make([]chan *FileResult, len(files))
	for i := range ended {
		ended[i] = make(chan *FileResult, 1)
	}
	go func() {
		var group errgroup.Group
		// A file often waits for the simulated cloud's operations.
		group.SetLimit(2 * runtime.GOMAXPROCS(0))
		for i, file := range files {
			group.Go(func() error {
				ended[i] <- s.runFile(ctx, file, Views{})
				return nil
			})
		}
	}()
	for _, next := range ended {
		file := <-next
		s.View.FileStarted(file)
		for _, run := range file.Runs {
			s.View.RunEnded(file, run)
		}
		s.View.CleaningUp(file)
		s.View.FileEnded(file)
		results = append(results, file)
	}
	return results
}
