package testrun

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/config"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/state"
	"github.com/tenon-iac/tenon/internal/testfile"
)

// overrideModule checks an override's outputs. A module that is overridden in all its
// instances is left only its variables and outputs, so that it needs no provider.
func (w *wiring) overrideModule(root *config.Config, o *testfile.Override, s *state.State) {
	c := root.Descendant(o.Target.Module.Module())
	was := c.Module
	for _, name := range slices.Sorted(maps.Keys(w.givenBy(o))) {
		if was.Outputs[name] == nil {
			w.diags = append(w.diags, diag.Warnf(o.Range, "Output not found: "+name, "%s has no such output.%s", o.Target, diag.Suggest(name, maps.Keys(was.Outputs)))...)
		}
	}
	if string(o.Target.Module) != string(c.Path) || needsBlocks(o.Target, s) {
		return
	}
	// Other calls may share the module, so nothing in it is changed.
	hollow := &config.Module{Dir: was.Dir, Files: was.Files, Requirements: was.Requirements, Variables: map[string]*config.Variable{}, Outputs: map[string]*config.Output{}}
	for name, v := range was.Variables {
		unchecked := *v
		unchecked.Validations = nil
		hollow.Variables[name] = &unchecked
	}
	for name, output := range was.Outputs {
		hollow.Outputs[name] = &config.Output{Name: name, Expr: literal(cty.DynamicVal, output.Range), Sensitive: output.Sensitive, Ephemeral: output.Ephemeral, Range: output.Range}
	}
	c.Module, c.Children = hollow, nil
}

// needsBlocks reports whether earlier runs have left objects in a module, whose deletes need
// its destroy-time provisioners. It is false if one of them needs the module's own provider
// block, which an overridden module does not evaluate: the plan must then refuse the run.
func needsBlocks(module addr.Target, s *state.State) (needed bool) {
	for at, object := range s.Objects {
		if at.Mode != addr.Managed || !module.Contains(at.Instance) {
			continue
		}
		if module.ContainsModule(addr.ModuleInstance(object.Provider.Module)) {
			return false
		}
		needed = true
	}
	return needed
}

// outputsOf implements engine.ModuleOverride. An override of the instance itself wins over one of all the instances.
func (w *wiring) outputsOf(at addr.ModuleInstance) (outputs map[string]cty.Value, overridden bool) {
	for _, o := range w.overrides {
		switch {
		case !o.Target.IsModule() || o.Target.Module.Module() != at.Module():
		case o.Target.Module == at:
			return w.givenBy(o), true
		case !overridden && (string(o.Target.Module) == string(at.Module()) || o.Target.ContainsModule(at)):
			outputs, overridden = w.givenBy(o), true
		}
	}
	return outputs, overridden
}

func (w *wiring) givenBy(o *testfile.Override) map[string]cty.Value {
	if value := w.valueOf(o.Values); value != cty.NilVal {
		return value.AsValueMap()
	}
	return nil
}
