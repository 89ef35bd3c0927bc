package testrun

import (
	"context"
	"path"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/config"
	"github.com/tenon-iac/tenon/internal/project"
	"github.com/tenon-iac/tenon/internal/testfile"
)

// fileRun is one file while it runs.
type fileRun struct {
	suite    *Suite
	file     *testfile.File
	bench    *project.Bench
	supplied config.Supplied
	turns    []*turn
	// begun is set once the runs have been started, and halted once one has had an error.
	begun  bool
	halted atomic.Bool
	states map[string]*project.Memory // by state key

	// mu guards applied, which a second interrupt reads.
	mu sync.Mutex
	// applied holds the last apply of each state that is yet to be cleaned up, oldest first.
	applied []applied
}

func (s *Suite) runFile(ctx context.Context, file *testfile.File, view View) *FileResult {
	p := project.New(s.Env, s.Host, s.Options)
	f := &fileRun{suite: s, file: file, turns: turnsOf(file), states: map[string]*project.Memory{}}
	for _, run := range file.Runs {
		f.states[run.StateKey] = &project.Memory{}
	}
	result := &FileResult{Name: file.Name, Source: p.Source}
	view.FileStarted(result)
	if ctx.Err() == nil {
		result.Diags = f.setUp(ctx, p)
		result.Status = statusOf(result.Diags)
	}
	if f.bench != nil {
		result.Source = f.bench.Source
	}
	f.begun = true
	f.halted.Store(result.Status == Error)
	go f.startRuns(ctx)
	for _, t := range f.turns {
		<-t.done
		result.Runs, result.Status = append(result.Runs, t.result), max(result.Status, t.result.Status)
		view.RunEnded(result, t.result)
	}
	view.CleaningUp(result)
	if f.bench != nil {
		rehearsal, diags := f.bench.Rehearsal()
		result.Rehearsal, result.Diags = rehearsal, append(result.Diags, diags...)
		f.cleanUp(context.WithoutCancel(ctx), result)
		result.Diags = append(result.Diags, f.bench.Close()...)
	}
	if result.Diags.HasErrors() {
		result.Status = Error
	}
	view.FileEnded(result)
	return result
}

func statusOf(diags hcl.Diagnostics) Status {
	if diags.HasErrors() {
		return Error
	}
	return Pass
}

// setUp opens the bench, and checks the file against its modules before anything is made.
func (f *fileRun) setUp(ctx context.Context, p *project.Project) (diags hcl.Diagnostics) {
	f.bench, diags = p.OpenBench(ctx)
	if diags.HasErrors() {
		return diags
	}
	f.suite.Host.AtAbort(f.abandon)
	supplied, more := f.bench.Supplied(path.Dir(f.file.Name))
	f.supplied, diags = supplied, append(diags, more...)
	modules := map[string]*config.Config{}
	return append(diags, f.file.Check(func(run *testfile.Run) *config.Config {
		root, seen := modules[run.ModuleName()]
		if seen {
			return root
		}
		root, problems := f.bench.Load(run.Module, f.newScope(run).available())
		if problems.HasErrors() {
			root = nil // the run will report them
		}
		modules[run.ModuleName()] = root
		return root
	})...)
}
