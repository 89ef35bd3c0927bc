package engine

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/lang"
	"github.com/tenon-iac/tenon/internal/lang/funcs"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/state"
)

// walk is one evaluation of the graph.
type walk struct {
	scheduler
	ctx     context.Context
	engine  *Engine
	graph   *graph
	phase   phase
	options plan.Options
	// state is where the walk starts from. It does not change.
	state     *state.State
	stored    func() map[addr.Resource][]addr.Key // see storedKeys
	timestamp time.Time
	// only, if not nil, holds the nodes to evaluate and all that they depend on.
	only   nodeSet
	needed map[addr.Block][]addr.Target // see neededByExcluded

	cwd       string
	functions lang.Scope
	root      *moduleInstance
	instances atomic.Int64
	checks    checkResults

	resultsMu sync.Mutex
	diags     hcl.Diagnostics
	cleanups  []func()
	// failing is set once there is an error among diags.
	failing atomic.Bool
}

func (e *Engine) newWalk(ctx context.Context, g *graph, p phase, s *state.State, options plan.Options) *walk {
	w := &walk{ctx: ctx, engine: e, graph: g, phase: p, state: s, options: options}
	w.guard, w.stored = w.guarded, sync.OnceValue(w.storedKeys)
	w.cwd, _ = filepath.Abs(e.Config.WorkDir)
	return w
}

// run evaluates the graph and cleans up.
func (w *walk) run() hcl.Diagnostics {
	w.begin(false)
	w.work()
	return w.end()
}

// begin sets up the root module's cells, which start when the walk works.
func (w *walk) begin(console bool) {
	w.functions = lang.NewScope(funcs.Table(funcs.Options{
		BaseDir: cmp.Or(w.engine.Config.WorkDir, "."), Environ: w.engine.Environ,
		Pure: !w.phase.applies() && !console, PlanTime: w.timestamp, Console: console,
	}))
	w.root = &moduleInstance{walk: w, module: w.graph.root, certain: true, most: 1}
	w.root.populate()
}

func (w *walk) work() { w.drain(cmp.Or(max(w.engine.Parallelism, 0), DefaultParallelism)) }

// errInterrupted is the cause of the diagnostic of a walk whose context has ended.
var errInterrupted = errors.New("interrupted")

// end closes what the walk opened, last first, and returns its diagnostics.
func (w *walk) end() hcl.Diagnostics {
	for _, cleanup := range slices.Backward(w.cleanups) {
		cleanup()
	}
	if w.ctx.Err() != nil {
		why := ""
		if cause := context.Cause(w.ctx); !errors.Is(cause, context.Canceled) {
			why = ": " + cause.Error()
		}
		w.report(diag.WithCause(diag.Errorf(diag.Nowhere, "Interrupted", "tenon stopped before it had finished%s.", why), errInterrupted))
	}
	return tidy(w.diags)
}

func (w *walk) atEnd(cleanup func()) {
	w.resultsMu.Lock()
	defer w.resultsMu.Unlock()
	w.cleanups = append(w.cleanups, cleanup)
}

// guarded keeps a fault in one piece of work from losing the results of the rest.
func (w *walk) guarded(work func()) (finished bool) {
	defer func() {
		if fault := recover(); fault != nil {
			w.report(diag.Errorf(diag.Nowhere, "Internal error", "This is a bug in tenon; please report it. Finished work is kept.\n\n%v\n%s", fault, debug.Stack()))
		}
	}()
	work()
	return true
}

// report keeps diagnostics, and tells whether there is no error among them.
func (w *walk) report(diags hcl.Diagnostics) (ok bool) {
	if len(diags) == 0 {
		return true
	}
	w.resultsMu.Lock()
	defer w.resultsMu.Unlock()
	w.diags = append(w.diags, diags...)
	if diags.HasErrors() {
		w.failing.Store(true)
	}
	return !diags.HasErrors()
}

// tidy orders diagnostics by place, since workers report in no order, and drops repeats.
func tidy(diags hcl.Diagnostics) hcl.Diagnostics {
	place := func(d *hcl.Diagnostic) hcl.Range {
		if d.Subject == nil {
			return diag.Nowhere
		}
		return *d.Subject
	}
	order := func(a, b *hcl.Diagnostic) int {
		return cmp.Or(
			cmp.Compare(b.Severity, a.Severity),
			cmp.Compare(place(a).Filename, place(b).Filename), cmp.Compare(place(a).Start.Byte, place(b).Start.Byte),
			cmp.Compare(diag.Address(a), diag.Address(b)), cmp.Compare(a.Summary, b.Summary), cmp.Compare(a.Detail, b.Detail))
	}
	sorted := slices.SortedStableFunc(slices.Values(diags), order)
	return slices.CompactFunc(sorted, func(a, b *hcl.Diagnostic) bool { return order(a, b) == 0 })
}

// stopped reports whether no further work is to start.
func (w *walk) stopped() bool { return w.ctx.Err() != nil || w.overLimit() }

func (w *walk) hasErrors() bool {
	return w.failing.Load()
}
