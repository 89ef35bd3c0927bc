package project

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/config"
	"github.com/tenon-iac/tenon/internal/engine"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/provider"
	"github.com/tenon-iac/tenon/internal/schema"
	"github.com/tenon-iac/tenon/internal/state"
)

// Trial is one plan or apply on a bench.
type Trial struct {
	// Config must come from the bench's Load.
	Config *config.Config
	// Options hold the variables' values too.
	Options plan.Options
	State   *Memory
	// StandIn may be nil.
	StandIn provider.StandIn
	// OverrideModule may be nil.
	OverrideModule engine.ModuleOverride
	// Spared holds the objects to forget in place of deleting them.
	Spared map[addr.Object]bool
}

// TrialRun is a trial that has been opened for the engine.
type TrialRun struct {
	// Values are those of the last plan or apply, or nil if none got as far as having any.
	Values *engine.Values

	trial     Trial
	run       *Run
	rehearsal *rehearsal
}

// Open prepares a trial. Unless there is an error, the caller must close the result.
func (b *Bench) Open(ctx context.Context, t Trial) (*TrialRun, hcl.Diagnostics) {
	b.loading.Lock()
	defer b.loading.Unlock()
	r, shared := b.newRun(ctx, Request{}), b.providers
	r.config, r.variables, r.workspace = t.Config, t.Options.Variables, state.DefaultWorkspace
	r.loader = b.loadedBy[t.Config]
	// The protections start afresh for each trial, as they do for each command.
	r.providers = &providerSet{project: b.Project, cloud: shared.cloud, lock: shared.lock, sandbox: shared.sandbox, finder: shared.finder, host: shared.host}
	diags := r.admit(t)
	if diags.HasErrors() {
		return nil, diags
	}
	opened := &TrialRun{trial: t, run: r, rehearsal: &b.rehearsal}
	r.engine = &engine.Engine{
		Config: t.Config, Providers: r.providers.start, Unconfigured: b.schemaProvider(r.providers), StandIn: inTurn(t.StandIn, r.standIn()), OverrideModule: t.OverrideModule,
		Observe: r.logEvent, Spared: t.Spared,
		Workspace: r.workspace, Environ: shared.environ(), Parallelism: b.options.parallelism(shared.sandbox),
		Inspect: func(values *engine.Values) { opened.Values = values },
	}
	return opened, diags
}

// admit chooses a trial's providers and checks that they are installed. In the sandbox
// it also confines the configuration, and declares it.
func (r *Run) admit(t Trial) hcl.Diagnostics {
	held := t.State.State()
	diags := append(r.confine(), r.chooseProviders(held)...)
	if diags.HasErrors() {
		return diags
	}
	return slices.Concat(diags, r.providers.checkInstalled(t.Config), r.declare(fmt.Sprintf("%p", t.State), held))
}

// inTurn leaves to the sandbox's mocks what a test file does not mock itself. Either may be nil.
func inTurn(file, simulated provider.StandIn) provider.StandIn {
	switch {
	case simulated == nil:
		return file
	case file == nil:
		return simulated
	}
	return func(object provider.Served, unconfigured provider.Provider) provider.Provider {
		// The file would also claim a stored object that the sandbox mocked.
		asNew := provider.Served{Instance: object.Instance, By: object.By}
		if file(asNew, unconfigured) == nil {
			if other := simulated(asNew, unconfigured); other != nil {
				return other
			}
		}
		return file(object, unconfigured)
	}
}

// Close stops the providers that the trial configured.
func (t *TrialRun) Close() { t.run.engine.Close() }

// Plan makes the first round. After an error the plan is Errored or nil.
func (t *TrialRun) Plan() (*plan.Plan, hcl.Diagnostics) {
	return t.checked(t.run.engine.Plan(t.run.ctx, t.trial.State.State(), t.trial.Options))
}

// checked adds the access check's findings to a round's diagnostics, under Options.Strict.
func (t *TrialRun) checked(round *plan.Plan, diags hcl.Diagnostics) (*plan.Plan, hcl.Diagnostics) {
	if round != nil && t.run.options.Strict {
		diags = append(diags, t.run.accessFindings(round)...)
	}
	return round, diags
}

// Apply carries out a plan that has no error, and every round that follows from it.
// last holds the diagnostics of the step that ended it, and earlier the warnings before.
func (t *TrialRun) Apply(round *plan.Plan) (earlier, last hcl.Diagnostics) {
	e, ctx := t.run.engine, t.run.ctx
	for {
		t.trial.State.noteImports(round)
		s, diags := e.Apply(ctx, round, t.trial.State)
		if t.run.cloud.Sandbox {
			t.rehearsal.add(t.run, t.trial.State, t.trial.State.State())
		}
		if diags.HasErrors() || len(round.Deferred) == 0 {
			return earlier, diags
		}
		earlier = append(earlier, diags...)
		if round.Round >= maxRounds && !round.Indivisible() {
			return earlier, errorf("Too many rounds", "After %d rounds, %s is still deferred. Shorten the chain of blocks whose count or for_each waits for another's result.", round.Round, round.Deferred[0].Addr)
		}
		round, diags = t.checked(e.Next(ctx, round, s))
		if diags.HasErrors() {
			return earlier, diags
		}
		earlier = slices.Concat(earlier, diags)
	}
}

// Schemas gives the schemas of the configuration and of the state as it is now.
func (t *TrialRun) Schemas() (schema.Set, hcl.Diagnostics) {
	return t.run.engine.Schemas(t.run.ctx, t.trial.State.State())
}
