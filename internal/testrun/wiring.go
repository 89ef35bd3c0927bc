package testrun

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/config"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/mock"
	"github.com/tenon-iac/tenon/internal/project"
	"github.com/tenon-iac/tenon/internal/provider"
	"github.com/tenon-iac/tenon/internal/testfile"
)

// wiring says what serves each object of one run. It does not change once it is built.
type wiring struct {
	run *testfile.Run
	// overrides are the run's and then the file's.
	overrides []*testfile.Override
	// mocks is keyed by provider and alias alone.
	mocks map[addr.ProviderConfig]*testfile.Mock
	// values holds the value of each mock's and override's expression, by its place.
	values map[hcl.Range]cty.Value
	diags  hcl.Diagnostics
}

// wire puts the file's providers, mocks and overrides into a trial and its configuration.
func wire(trial *project.Trial, file *testfile.File, run *testfile.Run, s *scope) hcl.Diagnostics {
	w := &wiring{
		run: run, overrides: slices.Concat(run.Overrides, file.Overrides),
		mocks: map[addr.ProviderConfig]*testfile.Mock{}, values: map[hcl.Range]cty.Value{},
	}
	w.passProviders(trial.Config, file, s)
	w.evaluateAll(trial.Config, s)
	for _, o := range w.overrides {
		if o.Target.IsModule() && o.In(trial.Config) {
			w.overrideModule(trial.Config, o, trial.State.State())
		}
	}
	trial.StandIn, trial.OverrideModule = w.standIn, w.outputsOf
	w.checkRealObjects(trial.State)
	return w.diags
}

// passProviders gives the root module the file's provider blocks in place of its own:
// those that the run names, or else all.
func (w *wiring) passProviders(root *config.Config, file *testfile.File, s *scope) {
	passed := file.Providers
	if len(w.run.Providers) > 0 {
		passed = map[config.ProviderName]*testfile.Provider{}
		for name, ref := range w.run.Providers {
			passed[name] = file.Providers[ref.ProviderName]
		}
	}
	for name, p := range passed {
		required := requirement(root, name.Name)
		if required == nil {
			continue
		}
		name.Name = required.Name
		block := *p.Provider
		block.ProviderName, block.Body = name, settledBody{p.Body, s.settle}
		if p.ForEach != nil {
			block.ForEach = s.settle(p.ForEach)
		}
		root.Module.Requirements[name.Name], root.Module.Providers[name] = required, &block
		if p.Mock != nil {
			w.mocks[addr.ProviderConfig{Provider: required.Source, Alias: name.Alias}] = p.Mock
		}
	}
}

// requirement is what a provider's local name means in the first module that has it. If none
// has, it is the first provider of that type, under the module's name for it, or else nil.
func requirement(root *config.Config, name string) *config.Requirement {
	for c := range root.All() {
		if r := c.Module.Requirements[name]; r != nil {
			return r
		}
	}
	for c := range root.All() {
		for _, local := range slices.Sorted(maps.Keys(c.Module.Requirements)) {
			if r := c.Module.Requirements[local]; r.Source.Type == name {
				return r
			}
		}
	}
	return nil
}

// evaluateAll works out the values of the mocks and overrides that bear on a configuration.
// The others may refer to runs that are yet to come.
func (w *wiring) evaluateAll(root *config.Config, s *scope) {
	used := map[addr.Local]bool{}
	for c := range root.All() {
		for at := range c.Module.Resources {
			used[addr.Local{Mode: at.Mode, Type: at.Type}] = true
		}
	}
	overrides := slices.Clone(w.overrides)
	for _, m := range w.mocks {
		overrides = append(overrides, m.Overrides...)
		for kind, defaults := range m.Defaults {
			if used[kind] {
				w.evaluate(defaults.Expr, s)
			}
		}
	}
	for _, o := range overrides {
		if o.In(root) {
			w.evaluate(o.Expr, s)
		}
	}
}

func (w *wiring) evaluate(expr hcl.Expression, s *scope) {
	if expr == nil {
		return
	}
	value, diags := s.evaluate(expr, s.variable)
	value, _ = value.UnmarkDeep()
	switch t := value.Type(); {
	case diags.HasErrors() || value.IsNull():
	case !t.IsObjectType() && !t.IsMapType():
		diags = diag.Errorf(expr.Range(), "Invalid mock or override value", "Write an object, such as { id = \"a\" }.")
	default:
		w.values[expr.Range()] = value
	}
	w.diags = append(w.diags, diags...)
}

// valueOf gives the zero Value if there is none.
func (w *wiring) valueOf(v testfile.Values) cty.Value {
	if v.Expr == nil {
		return cty.NilVal
	}
	return w.values[v.Expr.Range()]
}

// mockOf is the mock_provider block behind a provider configuration, or nil. It also stands
// for a called module's own block of that provider and alias, which would else act for real.
func (w *wiring) mockOf(by addr.ProviderConfig) *testfile.Mock {
	return w.mocks[addr.ProviderConfig{Provider: by.Provider, Alias: by.Alias}]
}

// standIn implements provider.StandIn. An object stays with whichever made it, a mock or
// the real provider. So no real object is forgotten, and no invented ID reaches a cloud.
func (w *wiring) standIn(object provider.Served, unconfigured provider.Provider) provider.Provider {
	at, m := object.Instance, w.mockOf(object.By)
	override := closest(w.overrides, at)
	if override == nil && m != nil {
		override = closest(m.Overrides, at)
	}
	mocked := override != nil || m != nil
	if object.Stored && at.Mode == addr.Managed {
		mocked = mock.Made(object.Private)
	}
	if !mocked {
		return nil
	}
	var values testfile.Values
	if m != nil {
		defaults, given := m.Defaults[addr.Local{Mode: at.Mode, Type: at.Type}]
		values, values.Late = defaults, defaults.Late || !given && m.Late
	}
	if override != nil {
		values = override.Values
	}
	return mock.New(unconfigured, mock.Options{Values: w.valueOf(values), Late: values.Late, Seed: w.run.StateKey + " " + at.String(), Lenient: w.run.PlanOnly})
}

// closest gives the first override of the instance itself, else the first that contains it, else nil.
func closest(overrides []*testfile.Override, at addr.Instance) (found *testfile.Override) {
	for _, o := range overrides {
		// A target without keys is about every instance of the modules on its way too.
		unkeyed := o.Target.Local == at.Local && string(o.Target.Module) == string(at.Module.Module()) && (o.Target.Key == addr.NoKey || o.Target.Key == at.Key)
		switch {
		case o.Target.IsModule():
		case o.Target.Instance() == at:
			return o
		case found == nil && (unkeyed || o.Target.Contains(at)):
			found = o
		}
	}
	return found
}

// checkRealObjects refuses a run that mocks the provider of an object that really exists.
func (w *wiring) checkRealObjects(memory *project.Memory) {
	s := memory.State()
	for _, at := range s.Addresses() {
		if object := s.Objects[at]; at.Mode == addr.Managed && !mock.Made(object.Private) && w.mockOf(object.Provider) != nil {
			w.diags = append(w.diags, diag.Errorf(w.run.Range, "Cannot mock the provider of a real object",
				"An earlier run really made %s, and this one mocks its provider. Give this run a state_key of its own, or move it to another file.", at)...)
			return
		}
	}
}

func literal(value cty.Value, at hcl.Range) hcl.Expression {
	return &hclsyntax.LiteralValueExpr{Val: value, SrcRange: at}
}
