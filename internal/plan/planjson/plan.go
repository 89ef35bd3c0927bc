// Package planjson writes plans, states and provider schemas in the JSON forms
// of OpenTofu 1.11, which policy gates and other tools read. These forms hold
// sensitive values in the clear, beside a note of where they are.
package planjson

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/change"
	"github.com/tenon-iac/tenon/internal/config"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/schema"
	"github.com/tenon-iac/tenon/internal/state"
	"github.com/tenon-iac/tenon/internal/version"
)

type planDocument struct {
	FormatVersion    string                `json:"format_version"`
	TerraformVersion string                `json:"terraform_version"`
	Variables        map[string]variable   `json:"variables,omitempty"`
	PlannedValues    values                `json:"planned_values"`
	ResourceDrift    []resourceChange      `json:"resource_drift,omitempty"`
	ResourceChanges  []resourceChange      `json:"resource_changes,omitempty"`
	DeferredChanges  []deferredChange      `json:"deferred_changes,omitempty"`
	DeferredBlocks   []deferredBlock       `json:"deferred_blocks,omitempty"`
	OutputChanges    map[string]changeBody `json:"output_changes,omitempty"`
	Invocations      []invocation          `json:"action_invocations,omitempty"`
	PriorState       *stateDocument        `json:"prior_state,omitempty"`
	Configuration    *configuration        `json:"configuration,omitempty"`
	Relevant         []relevantAttribute   `json:"relevant_attributes,omitempty"`
	Checks           []check               `json:"checks,omitempty"`
	Timestamp        string                `json:"timestamp"`
	Complete         bool                  `json:"complete"`
	Errored          bool                  `json:"errored"`
	Converge         bool                  `json:"converge,omitempty"`
	Sandbox          bool                  `json:"sandbox,omitempty"`
}

type variable struct {
	Value any `json:"value"`
}

type relevantAttribute struct {
	Resource  string `json:"resource"`
	Attribute []any  `json:"attribute"`
}

// Plan is what `show -json` prints for a plan. Without a configuration, which
// may be nil, it leaves out that part and the variables' defaults.
func Plan(f *plan.File, c *config.Config) ([]byte, error) {
	p := f.Plan
	d := planDocument{
		FormatVersion: "1.2", TerraformVersion: version.Language,
		Variables:     variablesOf(p, c),
		PlannedValues: plannedValues(p),
		ResourceDrift: resourceChanges(driftOf(p)), ResourceChanges: approvedChanges(p),
		OutputChanges: outputChanges(p.Outputs),
		Invocations:   invocations(p),
		Checks:        checksOf(p.Checks),
		Timestamp:     p.Timestamp.UTC().Format(time.RFC3339),
		Complete:      len(p.Deferred)+len(p.Targets)+len(p.Excludes) == 0 && !p.Errored,
		Errored:       p.Errored, Converge: f.Converge, Sandbox: f.Sandbox,
	}
	d.DeferredChanges, d.DeferredBlocks = deferrals(p.Deferred)
	for _, a := range p.Relevant {
		d.Relevant = append(d.Relevant, relevantAttribute{a.Instance.String(), pathSteps(a.Path)})
	}
	slices.SortStableFunc(d.Relevant, func(a, b relevantAttribute) int { return cmp.Compare(a.Resource, b.Resource) })
	if c != nil {
		d.Configuration = configurationOf(c, p.Schemas)
	}
	if s := priorState(p, c); !isEmpty(s) {
		prior, err := stateOf(s, p.Schemas)
		if err != nil {
			return nil, err
		}
		prior.Checks, d.PriorState = nil, prior
	}
	return json.Marshal(d)
}

// driftOf counts a mere move as drift only where no change would report it.
func driftOf(p *plan.Plan) []*plan.Change {
	return slices.DeleteFunc(slices.Clone(p.Drift), func(c *plan.Change) bool {
		return c.Action == change.NoOp && p.Mode != plan.RefreshOnly
	})
}

// priorState has the new value of each output that is known when planning,
// as the peers' has. The old values are in output_changes.
func priorState(p *plan.Plan, c *config.Config) *state.State {
	if p.Prior == nil || p.Mode == plan.Destroy {
		return p.Prior
	}
	prior := *p.Prior
	prior.Outputs = map[string]state.Output{}
	maps.Copy(prior.Outputs, p.Prior.Outputs)
	for _, o := range p.Outputs {
		switch {
		case o.Deferred || !schema.WhollyKnown(o.After) || c == nil || c.Module.Outputs[o.Name] == nil:
		case o.After.IsNull():
			delete(prior.Outputs, o.Name)
		default:
			prior.Outputs[o.Name] = state.Output{Value: o.After, Sensitive: o.AfterSensitive, Deprecated: c.Module.Outputs[o.Name].Deprecated}
		}
	}
	return &prior
}

func variablesOf(p *plan.Plan, c *config.Config) map[string]variable {
	variables := map[string]variable{}
	for name, v := range p.Variables {
		variables[name] = variable{known(v)}
	}
	if c == nil {
		return variables
	}
	for name, declared := range c.Module.Variables {
		if _, given := variables[name]; declared.Ephemeral {
			delete(variables, name)
		} else if !given && !declared.Required() {
			variables[name] = variable{known(declared.Default)}
		}
	}
	return variables
}

func plannedValues(p *plan.Plan) values {
	v := values{Outputs: map[string]output{}}
	for _, o := range p.Outputs {
		if o.Action != change.Delete {
			v.Outputs[o.Name] = outputOf(o.After, o.AfterSensitive)
		}
	}
	tree := newModuleTree()
	for _, c := range slices.Concat(p.Changes, p.Previews()) {
		if c.Addr.Deposed != "" || c.Action == change.Delete {
			continue
		}
		r := resourceOf(c.Addr.Instance, c.Provider.Provider, c.After)
		if s := p.Schemas.Types[c.TypeRef()]; s != nil {
			r.SchemaVersion, r.Identity = s.Version, known(c.AfterIdentity)
			if r.Identity != nil {
				r.IdentityVersion = &s.IdentityVersion
			}
		}
		tree.add(c.Addr.Module, r)
	}
	v.RootModule = tree.root()
	return v
}

func outputChanges(outputs []*plan.OutputChange) map[string]changeBody {
	changes := make(map[string]changeBody, len(outputs))
	for _, o := range outputs {
		body := bodyOf(o.Action, o.Before, o.After, false)
		sensitive := o.BeforeSensitive || o.AfterSensitive
		body.BeforeSensitive, body.AfterSensitive = sensitive, sensitive
		changes[o.Name] = body
	}
	return changes
}

func pathSteps(path cty.Path) []any {
	steps := make([]any, 0, len(path))
	for _, step := range path {
		switch step := step.(type) {
		case cty.GetAttrStep:
			steps = append(steps, step.Name)
		case cty.IndexStep:
			steps = append(steps, known(step.Key))
		}
	}
	return steps
}
