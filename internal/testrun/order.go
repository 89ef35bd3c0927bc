package testrun

import (
	"context"
	"slices"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/testfile"
)

// maxParallelRuns bounds the runs of one file that plan or apply at once.
const maxParallelRuns = 10

// turn is one run's place in its file. Its result and outputs may be read once done is closed.
type turn struct {
	run    *testfile.Run
	result *RunResult
	// outputs is an object, or the zero Value if the run ended without values.
	outputs cty.Value
	done    chan struct{}
}

func turnsOf(file *testfile.File) (turns []*turn) {
	for _, run := range file.Runs {
		turns = append(turns, &turn{run: run, result: &RunResult{Name: run.Name}, done: make(chan struct{})})
	}
	return turns
}

// startRuns starts each run once those that it must follow have ended. They start in the order
// written, so the earliest that is under way waits for no other. After an error, the rest are skipped.
func (f *fileRun) startRuns(ctx context.Context) {
	slots := make(chan struct{}, maxParallelRuns)
	for i, t := range f.turns {
		slots <- struct{}{}
		go func() {
			defer close(t.done)
			defer func() { <-slots }()
			for _, earlier := range f.turns[:i] {
				if !f.mayOverlap(earlier.run, t.run) {
					<-earlier.done
				}
			}
			t.result.Started = time.Now()
			if f.halted.Load() || ctx.Err() != nil {
				return
			}
			f.run(ctx, t)
			t.result.Elapsed = time.Since(t.result.Started)
			if t.result.Status == Error {
				f.halted.Store(true)
			}
		}()
	}
}

// mayOverlap is false under -strict, since the probe must not see another run's work half done.
func (f *fileRun) mayOverlap(a, b *testfile.Run) bool {
	return a.Parallel && b.Parallel && a.StateKey != b.StateKey && !f.suite.Options.Strict
}

// earlier lists the runs that come before the scope's.
func (s *scope) earlier() []*turn {
	return s.turns[:slices.IndexFunc(s.turns, func(t *turn) bool { return t.run == s.run })]
}

// outputsOf gives, by name, the outputs of the earlier runs that have any; with a name, only
// of that one. It waits for them to end. While the file is being checked, none has any.
func (s *scope) outputsOf(name string) map[string]cty.Value {
	outputs := map[string]cty.Value{}
	for _, t := range s.earlier() {
		if !s.begun || name != "" && name != t.run.Name {
			continue
		}
		<-t.done
		if t.outputs != cty.NilVal {
			outputs[t.run.Name] = t.outputs
		}
	}
	return outputs
}

// awaitAsserted waits for the earlier runs that the scope's assertions refer to.
func (s *scope) awaitAsserted() {
	for _, assertion := range s.run.Asserts {
		for _, t := range append(assertion.Condition.Variables(), assertion.Message.Variables()...) {
			if t.RootName() == "run" {
				s.outputsOf(secondName(t))
			}
		}
	}
}

// earlierNames yields the names of the runs that come before the scope's.
func (s *scope) earlierNames(yield func(string) bool) {
	for _, t := range s.earlier() {
		if !yield(t.run.Name) {
			return
		}
	}
}
