// Package tally follows the changes of one round as they are made: which are done,
// which have failed, and which still wait.
package tally

import (
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/change"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/engine"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/state"
)

// Graph gives the nearest blocks that each block depends on.
type Graph func() map[addr.Block][]addr.Block

// Round is the tally of one round. It is safe for concurrent use.
type Round struct {
	Plan *plan.Plan

	dependents func() map[addr.Block][]addr.Block

	mu      sync.Mutex
	entries []*entry
	byAddr  map[addr.Object]*entry
	blocks  map[addr.Block]*backlog
	counts  Counts
}

// Counts are of changes. A replacement is one change.
type Counts struct{ Total, Done, Failed int }

// entry is one change, with the halves of it that have not finished.
type entry struct {
	*plan.Change
	write, delete, failed bool
	// progressed is set once a half has finished.
	progressed bool
}

// backlog counts the writes and the deletes of a block that have not finished.
type backlog struct{ writes, deletes int }

// New starts the tally of a round. It calls graph only if Waiting is used.
func New(p *plan.Plan, graph Graph) *Round {
	r := &Round{Plan: p, byAddr: map[addr.Object]*entry{}, blocks: map[addr.Block]*backlog{}}
	r.dependents = sync.OnceValue(func() map[addr.Block][]addr.Block { return reversed(graph()) })
	for _, c := range p.Changes {
		e := &entry{
			Change: c,
			write:  c.Action == change.Read || c.Action.Writes() && !c.HoldCreate,
			delete: c.Action.Deletes() && !c.HoldDelete && c.SharedWith == nil && c.Addr.Mode == addr.Managed,
		}
		if !e.write && !e.delete {
			continue
		}
		if r.blocks[c.Addr.Block()] == nil {
			r.blocks[c.Addr.Block()] = &backlog{}
		}
		r.blocks[c.Addr.Block()].add(e, 1)
		r.entries = append(r.entries, e)
		r.byAddr[c.Addr] = e
	}
	r.counts.Total = len(r.entries)
	return r
}

func (b *backlog) add(e *entry, n int) {
	if e.write {
		b.writes += n
	}
	if e.delete {
		b.deletes += n
	}
}

func reversed(graph map[addr.Block][]addr.Block) map[addr.Block][]addr.Block {
	dependents := map[addr.Block][]addr.Block{}
	for block, needed := range graph {
		for _, n := range needed {
			dependents[n] = append(dependents[n], block)
		}
	}
	for _, blocks := range dependents {
		slices.SortFunc(blocks, func(a, b addr.Block) int { return strings.Compare(a.String(), b.String()) })
	}
	return dependents
}

// entryOf also finds a create-first replacement by the address of the object that it set aside.
func (r *Round) entryOf(at addr.Object) *entry {
	if e := r.byAddr[at]; e != nil {
		return e
	}
	return r.byAddr[at.Current()]
}

// Observe takes the events of the round's apply.
func (r *Round) Observe(event engine.Event) {
	changes := slices.Contains([]engine.Step{engine.Reading, engine.Creating, engine.Updating, engine.Deleting}, event.Step)
	if !changes || event.Phase != engine.Finished && event.Phase != engine.Failed {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	e := r.entryOf(event.Object)
	switch {
	case e == nil || e.failed || !e.write && !e.delete:
	case event.Phase == engine.Failed:
		r.blocks[e.Addr.Block()].add(e, -1)
		e.failed = true
		r.counts.Failed++
	case event.Step == engine.Deleting:
		r.advance(e, e.write, false)
	default:
		r.advance(e, false, e.delete && e.Action == change.CreateThenDelete)
	}
}

// advance sets which halves of a change remain. The caller holds the lock.
func (r *Round) advance(e *entry, write, remove bool) {
	waiting := r.blocks[e.Addr.Block()]
	waiting.add(e, -1)
	e.write, e.delete, e.progressed = write, remove, true
	waiting.add(e, 1)
	if !write && !remove {
		r.counts.Done++
	}
}

// Recording wraps the recorder of the round's apply, to learn of the deletes that have no
// step: where a new object has taken the old one's place, only the record is dropped.
func (r *Round) Recording(to state.Recorder) state.Recorder { return recorder{to, r} }

type recorder struct {
	state.Recorder
	round *Round
}

func (rec recorder) Finish(at addr.Object, writes ...state.Write) error {
	if err := rec.Recorder.Finish(at, writes...); err != nil {
		return err
	}
	if !slices.Equal(writes, []state.Write{{Addr: at}}) {
		return nil
	}
	r := rec.round
	r.mu.Lock()
	defer r.mu.Unlock()
	if e := r.entryOf(at); e != nil && e.delete && !e.failed {
		r.advance(e, e.write, false)
	}
	return nil
}

// Counts says how far the round has got.
func (r *Round) Counts() Counts {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.counts
}

// Waiting counts the changes of other blocks that cannot start before a running step
// ends, and names one of the nearest such blocks.
func (r *Round) Waiting(running engine.Event) (n int, nearest addr.Block) {
	var behind []addr.Block
	if running.Step != engine.Deleting {
		behind = r.downstream(running.Object.Block())
	} else if record := r.Plan.Prior.Objects[running.Object]; record != nil {
		behind = record.Dependencies
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, block := range behind {
		b := r.blocks[block]
		if b == nil {
			continue
		}
		if n == 0 {
			nearest = block
		}
		if running.Step == engine.Deleting {
			n += b.deletes
		} else {
			n += b.writes
		}
	}
	return n, nearest
}

// downstream lists the blocks that depend on one, the nearest first.
func (r *Round) downstream(from addr.Block) []addr.Block {
	found, seen := []addr.Block{from}, map[addr.Block]bool{from: true}
	for i := 0; i < len(found); i++ {
		for _, block := range r.dependents()[found[i]] {
			if !seen[block] {
				seen[block] = true
				found = append(found, block)
			}
		}
	}
	return found[1:]
}

// Result is how the changes of an apply ended.
type Result struct {
	Succeeded, Failed int
	// Skipped are the changes that were not tried.
	Skipped []*plan.Change
	// HalfDone are the replacements of which only the first half was done, with no error of their own.
	HalfDone []*plan.Change
	// Later are the blocks whose round was not reached.
	Later []*plan.Deferral
}

// Result takes the diagnostics of the round: an error can stop a change before any step of
// it starts. A replacement that ends in a later round is half done, and succeeds in that one.
func (r *Round) Result(diags hcl.Diagnostics) Result {
	blamed := map[string]bool{}
	for _, d := range diags {
		if d.Severity == hcl.DiagError {
			blamed[diag.Address(d)] = true
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	result := Result{Later: r.Plan.Deferred}
	for _, e := range r.entries {
		switch {
		case e.failed || blamed[e.Addr.String()]:
			result.Failed++
		case !e.write && !e.delete && !e.HoldCreate && !e.HoldDelete:
			result.Succeeded++
		case e.progressed:
			result.HalfDone = append(result.HalfDone, e.Change)
		default:
			result.Skipped = append(result.Skipped, e.Change)
		}
	}
	return result
}
