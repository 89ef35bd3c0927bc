package testrun

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/config"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/lang"
	"github.com/tenon-iac/tenon/internal/lang/funcs"
	"github.com/tenon-iac/tenon/internal/schema"
	"github.com/tenon-iac/tenon/internal/testfile"
)

// scope is what the expressions of a test file see during one run: var, run and the
// functions. A variable is evaluated when it is first needed, since one of the file's
// may refer to a run that is yet to come.
type scope struct {
	*fileRun
	run       *testfile.Run
	functions lang.Scope
	// known holds the values that have been worked out, and underWay those that are being.
	known    map[*hcl.Attribute]cty.Value
	underWay map[*hcl.Attribute]bool
}

func (f *fileRun) newScope(run *testfile.Run) *scope {
	table := funcs.Table(funcs.Options{BaseDir: f.suite.Env.Dir, Environ: f.suite.Env.Vars, PlanTime: time.Now().UTC()})
	return &scope{fileRun: f, run: run, functions: lang.NewScope(table), known: map[*hcl.Attribute]cty.Value{}, underWay: map[*hcl.Attribute]bool{}}
}

// variable gives a variable's value, or the zero Value if nothing sets it. The run's
// wins over the file's, and that over one from outside. declared, which may be nil,
// is the module's declaration.
func (s *scope) variable(name string, declared *config.Variable) (cty.Value, hcl.Diagnostics) {
	if attr := s.run.Variables[name]; attr != nil {
		return s.attribute(attr)
	}
	return s.fileVariable(name, declared)
}

// fileVariable is variable without the run's. In a = var.a, the second a is from outside.
func (s *scope) fileVariable(name string, declared *config.Variable) (cty.Value, hcl.Diagnostics) {
	if attr := s.file.Variables[name]; attr != nil && !s.underWay[attr] {
		return s.attribute(attr)
	}
	own := s.file.Declared[name]
	value, diags := s.supplied.Value(name, cmp.Or(own, declared))
	if own == nil || diags.HasErrors() {
		return value, diags
	}
	if value == cty.NilVal {
		value = own.Default
	}
	if value == cty.NilVal {
		return value, diag.Errorf(own.Range, "No value for required variable", "The test file's variable %q is not set, and has no default. Give it a value with -var, -var-file or TF_VAR_%[1]s.", name)
	}
	value, err := own.Convert(value)
	if err != nil {
		return cty.NilVal, diag.Errorf(own.Range, "Invalid value for input variable", "The value given for %q does not have this type.", name)
	}
	if own.Sensitive || own.Ephemeral {
		value = value.Mark(schema.Sensitive)
	}
	return value, diags
}

func (s *scope) attribute(attr *hcl.Attribute) (cty.Value, hcl.Diagnostics) {
	if value, known := s.known[attr]; known {
		return value, nil
	}
	s.underWay[attr] = true
	defer delete(s.underWay, attr)
	value, diags := s.evaluate(attr.Expr, s.fileVariable)
	if diags.HasErrors() {
		return cty.NilVal, diags
	}
	s.known[attr] = value
	return value, diags
}

// lookup is scope.variable or scope.fileVariable.
type lookup func(name string, declared *config.Variable) (cty.Value, hcl.Diagnostics)

// evaluate gives an expression's value, which is wholly known unless there is an error.
func (s *scope) evaluate(source hcl.Expression, find lookup) (cty.Value, hcl.Diagnostics) {
	variables, runs := map[string]cty.Value{}, map[string]cty.Value{}
	var diags hcl.Diagnostics
	for _, t := range source.Variables() {
		diags = append(diags, s.resolve(t, find, variables, runs)...)
	}
	var c lang.Compiler
	expr := c.Expr(source)
	if diags.HasErrors() {
		return cty.DynamicVal, diags
	}
	value, more := expr.Value(s.functions.With("var", cty.ObjectVal(variables)).With("run", cty.ObjectVal(runs)))
	if !more.HasErrors() && !value.IsWhollyKnown() {
		more = diag.Errorf(source.Range(), "Reference to unknown value", "This uses an output that its run does not know. Give that run command = apply.")
	}
	return value, append(diags, more...)
}

// resolve checks one reference, and enters its value into variables or runs.
func (s *scope) resolve(t hcl.Traversal, find lookup, variables, runs map[string]cty.Value) hcl.Diagnostics {
	name := secondName(t)
	switch {
	case t.RootName() == "var" && name != "":
		value, diags := find(name, nil)
		if value == cty.NilVal && !diags.HasErrors() {
			return diag.Errorf(t.SourceRange(), "Reference to unavailable variable", "Nothing sets %q here. Set it in the file's variables block, or with -var, -var-file or TF_VAR_%[1]s.", name)
		}
		variables[name] = value
		return diags
	case t.RootName() != "run" || name == "":
		return diag.Errorf(t.SourceRange(), "Invalid reference", "Outside an assert block, a test file can refer only to var.NAME and run.NAME.")
	}
	maps.Copy(runs, s.outputsOf(name))
	if runs[name] == cty.NilVal {
		return diag.Errorf(t.SourceRange(), "Reference to unavailable run block", "No run named %q comes before run %q.%s", name, s.run.Name, diag.Suggest(name, s.earlierNames))
	}
	return nil
}

func secondName(t hcl.Traversal) string {
	if len(t) < 2 {
		return ""
	}
	return addr.StepName(t[1])
}

// inputs gives the values, without marks, for those of a module's variables that are set.
func (s *scope) inputs(m *config.Module) (values map[string]cty.Value, diags hcl.Diagnostics) {
	values = map[string]cty.Value{}
	for _, name := range slices.Sorted(maps.Keys(m.Variables)) {
		declared := m.Variables[name]
		value, more := s.variable(name, declared)
		diags = append(diags, more...)
		if value == cty.NilVal || more.HasErrors() {
			continue
		}
		if value.ContainsMarked() && !declared.Sensitive && !declared.Ephemeral {
			diags = append(diags, diag.Warnf(declared.Range, "Sensitive value for a variable that is not", "Run %q gives var.%s a sensitive value, which may now be shown. Declare the variable with sensitive = true.", s.run.Name, name)...)
		}
		values[name], _ = value.UnmarkDeep()
	}
	for _, name := range slices.Sorted(maps.Keys(s.run.Variables)) {
		if m.Variables[name] == nil && !s.asserted(name) {
			diags = append(diags, diag.Warnf(s.run.Variables[name].NameRange, "Value for undeclared variable", "The module that is run has no variable %q.%s", name, diag.Suggest(name, maps.Keys(m.Variables)))...)
		}
	}
	return values, diags
}

// asserted reports whether one of the run's assertions uses a variable.
func (s *scope) asserted(name string) bool {
	return slices.ContainsFunc(s.run.Asserts, func(c *config.Condition) bool {
		return slices.ContainsFunc(c.Condition.Variables(), func(t hcl.Traversal) bool { return t.RootName() == "var" && secondName(t) == name })
	})
}

// available gives every variable that has a value by now, for the sources of modules,
// which are needed before it is known what the module declares.
func (s *scope) available() map[string]cty.Value {
	names := s.supplied.Names()
	names = slices.AppendSeq(names, maps.Keys(s.file.Declared))
	names = slices.AppendSeq(names, maps.Keys(s.file.Variables))
	names = slices.AppendSeq(names, maps.Keys(s.run.Variables))
	values := map[string]cty.Value{}
	for _, name := range names {
		if value, diags := s.variable(name, nil); value != cty.NilVal && !diags.HasErrors() {
			values[name], _ = value.UnmarkDeep()
		}
	}
	return values
}
