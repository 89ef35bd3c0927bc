package project

import (
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/change"
	"github.com/tenon-iac/tenon/internal/engine"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/render"
	"github.com/tenon-iac/tenon/internal/state"
	"github.com/tenon-iac/tenon/internal/tally"
)

// maxRounds stops an apply that never settles. Real chains need two or three.
const maxRounds = 100

// Ending is how an apply ended.
type Ending uint8

// The endings of an apply. The errors of Unapproved and Failed have been reported.
const (
	Failed     Ending = iota // an error or an interrupt cut it short
	Completed                // nothing is left to do
	Declined                 // the user said no to the first round
	Unapproved               // no one could be asked, or -strict refused the first round
	Stopped                  // a later round needs approval, and is saved
)

// Outcome is what the rounds of an apply have done.
type Outcome struct {
	Ending  Ending
	Mode    plan.Mode
	Done    plan.Counts
	Rounds  int
	Elapsed time.Duration // without the time spent waiting for answers
	// State is the state that a Completed apply left.
	State *state.State
	// Tally says how the changes ended, if the apply Failed.
	Tally tally.Result
	// Kept lists the objects that a destroy forgot because their lifecycle says destroy = false.
	Kept []addr.Object
	// Rehearsal is set by a Completed apply in the sandbox. It is about the objects in State, or those that a destroy began with.
	Rehearsal *render.Rehearsal
	// Next is the round that a Stopped apply saved.
	Next NextRound
}

// NextRound is a round that was saved for approval.
type NextRound struct {
	Number int
	File   string
	// Objections say how it goes beyond the approved previews. There are none if
	// the plan was saved to stop before every round.
	Objections []plan.Objection
}

// Apply carries out a plan that this run has just made without error, and the
// rounds that follow from it. It reports its diagnostics to the view.
func (r *Run) Apply(first *plan.Plan, mode Approval) Outcome {
	all := &rounds{Run: r, approval: approval{mode: mode, converge: true}, started: r.planStarted}
	switch {
	case first.Errored:
		r.report(incompletePlan())
		return all.outcome(Failed, first)
	case first.Empty():
	case mode == AutoApprove:
		r.progress.Gap()
	default:
		if ending, approved := all.askFirst(first); !approved {
			return all.outcome(ending, first)
		}
	}
	return all.run(first)
}

// ApplySaved is Apply for the plan that the run was opened with, which needs no
// further approval.
func (r *Run) ApplySaved() Outcome {
	all := &rounds{Run: r, approval: approval{mode: bySavedPlan, converge: r.saved.Converge}, file: r.saved.path, started: time.Now()}
	first := r.saved.Plan
	first.Variables = r.variables
	if note := r.describe(); note != "" {
		r.progress.Note(render.Cyan, "%s", note)
	}
	if r.report(r.accessFindings(first)) {
		return all.outcome(Unapproved, first)
	}
	r.progress.SavedPlan(first)
	return all.run(first)
}

// rounds carries an apply from its first round to its last, under one lock.
type rounds struct {
	*Run
	approval approval
	// file is the saved plan that is being applied, or "".
	file string

	started time.Time // moved forward by the time spent on questions
	count   int
	// recorded counts imports and forgets, which reach no provider.
	recorded plan.Counts
	kept     []addr.Object
	result   tally.Result
}

// run applies an approved round and those that follow from it.
func (r *rounds) run(current *plan.Plan) Outcome {
	first := current
	r.finished.reset()
	r.approval.previews = current.Deferred
	for {
		s, ok := r.apply(current)
		switch {
		case !ok:
			return r.outcome(Failed, current)
		case len(current.Deferred) == 0:
			completed := r.outcome(Completed, current)
			completed.State = s
			if first.Mode == plan.Destroy {
				s = first.Prior
			}
			completed.Rehearsal = r.rehearsalOf(s)
			return completed
		case current.Round >= maxRounds && !current.Indivisible():
			r.report(errorf("Too many rounds", "After %d rounds, %s is still deferred. The state is saved; apply again to go on, or shorten the chain of blocks whose count or for_each waits for another's result.",
				current.Round, current.Deferred[0].Addr))
			return r.outcome(Failed, current)
		}
		r.progress.Round(current.Round + 1)
		r.progress.Planning(current.Round+1, 0)
		next, diags := r.engine.Next(r.ctx, current, s)
		r.progress.Settle()
		next = r.review(next, diags)
		if next == nil || next.Errored {
			return r.outcome(Failed, current)
		}
		if objections, approved := r.approve(current, next); !approved {
			return r.stop(next, objections)
		}
		current = next
	}
}

func (r *rounds) apply(p *plan.Plan) (s *state.State, ok bool) {
	r.options.Log.Info("applying", "round", p.Round, "changes", len(p.Changes), "deferred", len(p.Deferred))
	round := tally.New(p, func() map[addr.Block][]addr.Block {
		graph, _ := r.engine.Graph(r.ctx) // the apply reports what is wrong with it
		return graph
	})
	r.applying.Store(round)
	r.progress.Applying(round)
	s, diags := r.engine.Apply(r.ctx, p, round.Recording(r.session))
	r.progress.Settle()
	r.applying.Store(nil)
	earlier := r.result.Succeeded
	r.result = round.Result(diags)
	r.result.Succeeded += earlier
	r.count++
	if len(p.Deferred) > 0 || diags.HasErrors() {
		diags = append(diags, r.interruption(diags)...)
	}
	if r.report(diags) {
		return nil, false
	}
	counts := p.Count()
	r.recorded.Import += counts.Import
	r.recorded.Forget += counts.Forget
	for _, c := range p.Changes {
		if p.Mode == plan.Destroy && c.Action == change.Forget && r.skipsDestroy(p, c.Addr) {
			r.kept = append(r.kept, c.Addr)
		}
	}
	return s, true
}

// skipsDestroy tells an object whose own block says or said destroy = false from one that a removed block lets go.
func (r *rounds) skipsDestroy(p *plan.Plan, at addr.Object) bool {
	if c := r.config.Descendant(at.Module.Module()); c != nil && c.Module.Resources[at.Local] != nil {
		return c.Module.Resources[at.Local].SkipDestroy
	}
	record := p.Prior.Objects[at]
	return record != nil && record.SkipDestroy
}

// KeptError says that a destroy has left objects standing, or is nil if it has not.
func (o Outcome) KeptError() hcl.Diagnostics {
	if len(o.Kept) == 0 {
		return nil
	}
	var list strings.Builder
	for _, at := range o.Kept {
		list.WriteString("\n  - " + at.String())
	}
	return errorf("Some objects were forgotten, not destroyed",
		"These have destroy = false. They still exist, and are no longer in the state:%s\n\nGive -suppress-forget-errors if this is what you expect.", list.String())
}

func (r *rounds) outcome(ending Ending, last *plan.Plan) Outcome {
	done := r.finished.counts()
	done.Import, done.Forget = r.recorded.Import, r.recorded.Forget
	return Outcome{Ending: ending, Mode: last.Mode, Done: done, Tally: r.result, Kept: r.kept, Rounds: r.count, Elapsed: time.Since(r.started)}
}

// operations counts the operations that finished. Plans cannot be summed for this,
// since a replacement may create in one round and delete in the next.
type operations struct {
	mu   sync.Mutex
	done plan.Counts
}

func (t *operations) observe(e engine.Event) {
	if e.Phase != engine.Finished {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	switch e.Step {
	case engine.Creating:
		t.done.Add++
	case engine.Updating:
		t.done.Change++
	case engine.Deleting:
		t.done.Destroy++
	case engine.Invoking:
		t.done.Invoke++
	}
}

func (t *operations) counts() plan.Counts {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.done
}

func (t *operations) reset() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.done = plan.Counts{}
}
