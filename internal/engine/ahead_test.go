package engine_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/engine"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/provider"
	"github.com/tenon-iac/tenon/internal/state"
)

const roundTrip = 100 * time.Millisecond

// link stands between an engine and a world, and makes each read take time. Tests
// that use it run in a synctest bubble, where that time is exact and costs nothing.
type link struct {
	wide bool
	// answer, if set, is called in place of the wait for a read. What it gives fails the read.
	answer func(ctx context.Context, id string) hcl.Diagnostics

	mu            sync.Mutex
	reads         map[string]int // by the provider's host and the object's id
	events        []string
	running, most int
}

type distant struct {
	*fake
	link *link
}

func (d distant) Read(ctx context.Context, req provider.ReadRequest) (provider.Result, hcl.Diagnostics) {
	l, id := d.link, req.Prior.Value.GetAttr("id").AsString()
	l.mu.Lock()
	l.reads[d.host.GoString()+" "+id]++
	l.running++
	l.most = max(l.most, l.running)
	l.mu.Unlock()
	defer func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.running--
	}()
	if l.answer == nil {
		time.Sleep(roundTrip)
	} else if diags := l.answer(ctx, id); diags != nil {
		return provider.Result{}, diags
	}
	return d.fake.Read(ctx, req)
}

type distantCloud struct{ distant }

func (distantCloud) ReadWidth() int                       { return 64 }
func (distantCloud) Throttled(diags hcl.Diagnostics) bool { return diags[0].Summary == "429" }

func (l *link) engine(w *world, files string) *engine.Engine {
	l.reads = map[string]int{}
	e := w.engine(files)
	direct := e.Providers
	e.Providers = func(ctx context.Context, source addr.Provider) (provider.Provider, error) {
		switch {
		case source == addr.Terraform:
			return direct(ctx, source)
		case l.wide:
			return distantCloud{distant{&fake{world: w}, l}}, nil
		}
		return distant{&fake{world: w}, l}, nil
	}
	e.Observe = func(event engine.Event) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.events = append(l.events, fmt.Sprint(event.Step, event.Phase, event.Object, event.ID))
	}
	return e
}

func timedPlan(w *world, e *engine.Engine) (time.Duration, hcl.Diagnostics) {
	began := time.Now()
	_, diags := e.Plan(w.t.Context(), w.state, w.options)
	return time.Since(began), diags
}

// layers is blocks of several instances, each block depending on the one before.
func layers(blocks, instances int) string {
	var files, after string
	for i := range blocks {
		files += thing(fmt.Sprint("t", i), fmt.Sprint("count = ", instances), fmt.Sprintf(`name = "t%d-${count.index}-"`, i), after)
		after = fmt.Sprintf("depends_on = [fake_thing.t%d]", i)
	}
	return files
}

func TestReadsStartAtOnceAndKeepToTheirLimit(t *testing.T) {
	for _, c := range []struct {
		name                     string
		wide                     bool
		parallelism, most, trips int
	}{
		{"another provider", false, 0, 10, 12},
		{"a cloud", true, 0, 64, 2},
		{"a cloud, with -parallelism", true, 10, 10, 12},
		{"one at a time", true, 1, 1, 120},
	} {
		synctest.Test(t, func(t *testing.T) {
			w, files, l := newWorld(t), layers(40, 3), &link{wide: c.wide}
			w.apply(files)
			e := l.engine(w, files)
			e.Parallelism = c.parallelism
			took, diags := timedPlan(w, e)
			w.must(diags)
			want(t, c.name+": the objects read", len(l.reads), 120)
			// A worker that waits for a read which another has begun is not reading.
			if trips := int(took / roundTrip); l.most > c.most || l.most < c.most*3/4 || trips > c.trips*3/2 {
				t.Errorf("%s: %d reads at once and %d round trips, want about %d and %d", c.name, l.most, trips, c.most, c.trips)
			}
		})
	}
}

// bucket is ARM's limit as a plugin meets it: a refused read is tried again each second, ten times.
func bucket(refusals *int) func(context.Context, string) hcl.Diagnostics {
	var mu sync.Mutex
	full := time.Now()
	take := func() bool {
		mu.Lock()
		defer mu.Unlock()
		ahead := max(time.Until(full), 0) + time.Second/25
		if ahead > 10*time.Second {
			*refusals++
			return false
		}
		full = time.Now().Add(ahead)
		return true
	}
	return func(context.Context, string) hcl.Diagnostics {
		for range 10 {
			time.Sleep(roundTrip)
			if take() {
				return nil
			}
			time.Sleep(time.Second)
		}
		return diag.Errorf(diag.Nowhere, "429", "")
	}
}

func TestReadsNarrowWhenThrottled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, files := newWorld(t), layers(4, 500)
		w.apply(files)
		var took [2]time.Duration
		var refusals [2]int
		for i, wide := range []bool{false, true} {
			e := (&link{wide: wide, answer: bucket(&refusals[i])}).engine(w, files)
			e.ReadInOrder = !wide
			var diags hcl.Diagnostics
			took[i], diags = timedPlan(w, e)
			w.must(diags)
		}
		if took[1] > took[0]+2*time.Second || refusals[1] > refusals[0]*3/2 {
			t.Errorf("in order and wide, the plan took %v, with %v refusals", took, refusals)
		}
	})
}

func TestAReadThatWidthFailedIsTriedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, files, l := newWorld(t), layers(2, 100), &link{wide: true}
		w.apply(files)
		began := time.Now()
		l.answer = func(context.Context, string) hcl.Diagnostics {
			time.Sleep(roundTrip)
			if time.Since(began) < time.Second {
				return diag.Errorf(diag.Nowhere, "429", "")
			}
			return nil
		}
		_, diags := timedPlan(w, l.engine(w, files))
		w.must(diags)
	})
}

func TestReadsThatTheWalkNeverReaches(t *testing.T) {
	refused := diag.Errorf(diag.Nowhere, "Refused", "")
	for name, c := range map[string]struct {
		second func(context.Context) hcl.Diagnostics
		errors int
	}{
		"an error is not shown": {func(context.Context) hcl.Diagnostics { return refused }, 1},
		"a panic is not shown":  {func(context.Context) hcl.Diagnostics { panic("oops") }, 1},
		"a crash is shown":      {func(context.Context) hcl.Diagnostics { return diag.FromError("Crashed", provider.ErrCrashed) }, 2},
		"a hang is ended": {func(ctx context.Context) hcl.Diagnostics {
			<-ctx.Done()
			return refused
		}, 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			w, files := newWorld(t), layers(2, 1)
			w.apply(files)
			l := &link{answer: func(ctx context.Context, id string) hcl.Diagnostics {
				if strings.HasPrefix(id, "t1") {
					return c.second(ctx)
				}
				time.Sleep(roundTrip)
				return refused
			}}
			_, diags := timedPlan(w, l.engine(w, files))
			want(t, name+": reads", len(l.reads), 2)
			want(t, name+": errors", len(diags), c.errors)
			want(t, name+": events", len(l.events), 2)
		})
	}
}

func TestAPanicInAnEarlyReadLosesNoObject(t *testing.T) {
	w, files := newWorld(t), layers(2, 3)
	w.apply(files)
	l := &link{wide: true, answer: func(context.Context, string) hcl.Diagnostics { panic("oops") }}
	p, diags := l.engine(w, files).Plan(t.Context(), w.state, w.options)
	wantError(t, diags, "Internal error")
	want(t, "drift", actions(p.Drift), "")
}

func TestAnInterruptStartsNoMoreReads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, files, l := newWorld(t), layers(4, 100), &link{wide: true}
		w.apply(files)
		ctx, cancel := context.WithTimeout(t.Context(), roundTrip/2)
		defer cancel()
		_, diags := l.engine(w, files).Plan(ctx, w.state, w.options)
		wantError(t, diags, "Interrupted")
		if len(l.reads) > 64 || l.running != 0 {
			t.Errorf("%d objects were read, and %d reads still run", len(l.reads), l.running)
		}
	})
}

func TestReadsWaitForWhatMayOpenTheWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		files := thing("first") + `
			data "fake_thing" "tunnel" {
			  provider = other
			  name     = fake_thing.first.id
			}` + "\n" + thing("behind", "depends_on = [data.fake_thing.tunnel]")
		w := newWorld(t)
		w.apply(files)
		took, diags := timedPlan(w, new(link).engine(w, files))
		w.must(diags)
		want(t, "time", took, 2*roundTrip)

		// The way is needed just as much once the object's block has gone.
		files, _, _ = strings.Cut(files, thing("behind", "depends_on = [data.fake_thing.tunnel]"))
		took, diags = timedPlan(w, new(link).engine(w, files))
		w.must(diags)
		want(t, "time without the block", took, 2*roundTrip)
	})
}

// randomLayout is the same blocks for a seed. Later, some have gone, shrunk, moved or been removed, and a provider may be unknown.
func randomLayout(seed uint64, later bool) string {
	random := rand.New(rand.NewPCG(seed, 1))
	happens := func() bool { return random.IntN(6) == 0 && later }
	files := fmt.Sprintf(`resource "fake_thing" "host" { name = "host-%t" }
		provider "fake" {
		  alias = "late"
		  host  = fake_thing.host.id
		}
		provider "fake" {
		  alias    = "each"
		  for_each = toset(["0", "1"])
		  host     = each.key
		}
		`, happens())
	kept := []string{"fake_thing.host"}
	for i := range 8 {
		label, count := fmt.Sprint("t", i), 1+random.IntN(4)
		through := []string{"", "", "provider = fake.late", "provider = fake.each[count.index % 2]"}[random.IntN(4)]
		after := fmt.Sprintf("depends_on = [%s]", kept[int(random.Float64()*float64(len(kept)))])
		gone, forgotten, shrunk, moved := happens(), happens(), happens(), happens()
		switch {
		case gone:
			continue
		case forgotten:
			files += fmt.Sprintf("removed {\nfrom = fake_thing.%s\nlifecycle { destroy = false }\n}\n", label)
			continue
		case shrunk:
			count--
		case moved:
			files += fmt.Sprintf("moved {\nfrom = fake_thing.%s\nto = fake_thing.%[1]s_moved\n}\n", label)
			label += "_moved"
		}
		files += thing(label, fmt.Sprint("count = ", count), fmt.Sprintf(`name = "t%d-${count.index}-"`, i), through, after)
		kept = append(kept, "fake_thing."+label)
	}
	return files
}

func randomOptions(t *testing.T, random *rand.Rand) (o plan.Options) {
	o.Mode = []plan.Mode{plan.Normal, plan.Normal, plan.RefreshOnly, plan.Destroy}[random.IntN(4)]
	aim := []addr.Target{target(t, fmt.Sprint("fake_thing.t", random.IntN(8), []string{"", "[0]"}[random.IntN(2)]))}
	switch random.IntN(8) {
	case 0, 1:
		o.Targets = aim
	case 2, 3:
		o.Excludes = aim
	case 4:
		o.SkipRefresh = o.Mode != plan.RefreshOnly
	}
	return o
}

// drift changes, deletes and deposes some objects, and gives those whose reads are to fail.
func drift(w *world, random *rand.Rand) (unreadable map[string]bool) {
	unreadable = map[string]bool{}
	for _, id := range slices.Sorted(maps.Keys(w.things)) {
		switch n := random.IntN(80); {
		case n < 10:
			w.things[id] = with(w.things[id], "value", cty.StringVal("drifted"))
		case n < 16:
			delete(w.things, id)
		case n < 17:
			unreadable[id] = true
		}
	}
	for _, at := range slices.SortedFunc(maps.Keys(w.state.Objects), addr.Object.Compare) {
		if random.IntN(20) == 0 {
			w.state.Apply(state.Write{Addr: addr.Object{Instance: at.Instance, Deposed: "00000001"}, Object: w.state.Objects[at]}, state.Write{Addr: at})
		}
	}
	return unreadable
}

func TestReadingAheadChangesNoPlan(t *testing.T) {
	for seed := range uint64(200) {
		synctest.Test(t, func(t *testing.T) {
			w, random := newWorld(t), rand.New(rand.NewPCG(seed, 2))
			w.apply(randomLayout(seed, false))
			unreadable, options, files := drift(w, random), randomOptions(t, random), randomLayout(seed, true)
			answer := func(_ context.Context, id string) hcl.Diagnostics {
				time.Sleep(roundTrip)
				if unreadable[id] {
					return diag.Errorf(diag.Nowhere, "Unreadable", "%s", id)
				}
				return nil
			}
			failed := false
			describe := func(l *link, inOrder bool) string {
				e := l.engine(w, files)
				e.ReadInOrder = inOrder
				p, diags := e.Plan(t.Context(), w.state, options)
				text := fmt.Sprintln(slices.Sorted(slices.Values(l.events)))
				for _, d := range diags {
					text += fmt.Sprintln(diag.Address(d), d.Error())
				}
				failed = diags.HasErrors()
				if p == nil {
					return text
				}
				prior, err := state.Encode(p.Prior)
				return text + fmt.Sprintln(actions(p.Changes), actions(p.Drift), deferrals(p), string(prior), err)
			}
			plain, ahead := &link{answer: answer}, &link{answer: answer, wide: seed%2 == 0}
			want(t, fmt.Sprint("the plan of seed ", seed), describe(ahead, false), describe(plain, true))
			for read, n := range ahead.reads {
				if n > max(plain.reads[read], 1) || n != plain.reads[read] && !failed {
					t.Errorf("seed %d: %s was read %d times, and by a plain refresh %d", seed, read, n, plain.reads[read])
				}
			}
		})
	}
}
