package tally

import (
	"fmt"
	"testing"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/change"
	"github.com/tenon-iac/tenon/internal/engine"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/state"
)

type discard struct{ state.Recorder }

func (discard) Finish(addr.Object, ...state.Write) error { return nil }

func TestHowAChangeEnds(t *testing.T) {
	at := addr.Resource{Local: addr.Local{Mode: addr.Managed, Type: "t", Name: "n"}}.Instance(addr.NoKey).Current()
	aside := addr.Object{Instance: at.Instance, Deposed: "00000001"}
	type step func(*Round)
	ended := func(s engine.Step, at addr.Object) step {
		return func(r *Round) { r.Observe(engine.Event{Step: s, Phase: engine.Finished, Object: at}) }
	}
	dropped := func(at addr.Object) step {
		return func(r *Round) { _ = r.Recording(discard{}).Finish(at, state.Write{Addr: at}) }
	}
	created := ended(engine.Creating, at)
	const succeeded, half, skipped = "1 0 0", "0 1 0", "0 0 1"
	for name, c := range map[string]struct {
		change plan.Change
		steps  []step
		done   int
		want   string
	}{
		"not begun":            {plan.Change{Action: change.DeleteThenCreate}, nil, 0, skipped},
		"only destroyed":       {plan.Change{Action: change.DeleteThenCreate}, []step{dropped(at), ended(engine.Deleting, at)}, 0, half},
		"replaced":             {plan.Change{Action: change.DeleteThenCreate}, []step{dropped(at), ended(engine.Deleting, at), created}, 1, succeeded},
		"only created":         {plan.Change{Action: change.CreateThenDelete}, []step{created}, 0, half},
		"overwritten by heir":  {plan.Change{Action: change.CreateThenDelete}, []step{created, dropped(aside)}, 1, succeeded},
		"overwritten by other": {plan.Change{Action: change.Delete}, []step{dropped(at)}, 1, succeeded},
		"destroyed":            {plan.Change{Action: change.Delete}, []step{dropped(at), ended(engine.Deleting, at)}, 1, succeeded},
		"created later":        {plan.Change{Action: change.DeleteThenCreate, HoldCreate: true}, []step{ended(engine.Deleting, at)}, 1, half},
		"destroyed later":      {plan.Change{Action: change.CreateThenDelete, HoldDelete: true}, []step{created}, 1, half},
	} {
		c.change.Addr = at
		r := New(&plan.Plan{Changes: []*plan.Change{&c.change}}, nil)
		for _, s := range c.steps {
			s(r)
		}
		result := r.Result(nil)
		if got := fmt.Sprint(result.Succeeded, len(result.HalfDone), len(result.Skipped)); got != c.want || r.Counts() != (Counts{Total: 1, Done: c.done}) {
			t.Errorf("%s: succeeded, half done and skipped are %s, with %+v", name, got, r.Counts())
		}
	}
}
