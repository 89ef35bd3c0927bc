package engine

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/change"
	"github.com/tenon-iac/tenon/internal/config"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/lang"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/schema"
	"github.com/tenon-iac/tenon/internal/state"
)

// local is a local value.
type local struct {
	node   *node
	config *config.Local
	expr   *lang.Expr
}

func (b *builder) declareLocal(m *module, c *config.Local) {
	l := &local{config: c}
	l.node = b.graph.add(m, "local."+c.Name, c.Range, l)
	m.locals[c.Name] = l
}

func (l *local) compile(b *builder) {
	var c lang.Compiler
	l.expr = c.Expr(l.config.Expr)
	b.link(l.node, &c)
}

func (l *local) evaluate(c *cell) *batch {
	if value, diags := l.expr.Value(c.scope()); c.ok(diags) {
		c.value = value
	}
	return nil
}

func (l *local) widest(c *cell) cty.Value { return l.expr.Widest(c.foresight()) }

// output is an output value.
type output struct {
	node          *node
	config        *config.Output
	expr          *lang.Expr
	preconditions []condition
}

func (b *builder) declareOutput(m *module, c *config.Output) {
	o := &output{config: c}
	o.node = b.graph.add(m, "output."+c.Name, c.Range, o)
	m.outputs[c.Name] = o
	b.graph.ephemeral = b.graph.ephemeral || c.Ephemeral
}

func (o *output) compile(b *builder) {
	var c lang.Compiler
	o.expr = c.Expr(o.config.Expr)
	o.preconditions = compileConditions(&c, o.config.Preconditions)
	b.dependsOn(o.node, o.config.DependsOn)
	b.link(o.node, &c)
	if o.config.Ephemeral && o.node.module.parent == nil {
		b.report(diag.Errorf(o.config.Range, "Invalid output configuration", "The root module's outputs are stored in state, so they cannot be ephemeral."))
	}
}

func (o *output) evaluate(c *cell) *batch {
	value, ok := o.compute(c)
	switch {
	case !ok:
	case c.in.parent == nil && !o.config.Sensitive && schema.HasMarkDeep(value, schema.Sensitive):
		c.ok(diag.Errorf(o.config.Range, "Output refers to sensitive values",
			"So that secrets are not exported by accident, a root output that holds one must say so. Add sensitive = true to output %q.", o.config.Name))
	default:
		c.value = o.marked(value)
	}
	return nil
}

// compute evaluates the output, and makes the checks that hold for any values of the variables.
func (o *output) compute(c *cell) (cty.Value, bool) {
	w, scope := c.in.walk, c.scope()
	if !c.ok(c.check(c.String(), w.condition("Module output value precondition failed"), o.preconditions, scope)) {
		return cty.DynamicVal, false
	}
	value, diags := o.expr.Value(scope)
	if !c.ok(diags) {
		return value, false
	}
	value, diags = o.typed(value)
	if !c.ok(diags) || c.in.parent == nil && !c.ok(lang.CheckNumbers(value, o.expr.Range())) {
		return value, false
	}
	if w.graph.ephemeral && !o.config.Ephemeral && value.HasMarkDeep(schema.Ephemeral) {
		return value, c.ok(diag.Errorf(o.expr.Range(), "Output does not allow ephemeral value",
			"The value is ephemeral. In a child module, set ephemeral = true on the output; otherwise use ephemeralasnull()."))
	}
	return value, true
}

// typed converts a value to the output's type, if it has one. A value that does not fit gives an unknown one.
func (o *output) typed(value cty.Value) (cty.Value, hcl.Diagnostics) {
	if o.config.Type == nil {
		return value, nil
	}
	converted, err := o.config.Type.Convert(value)
	switch {
	case err == nil:
		return converted, nil
	case value.ContainsMarked() || o.config.Sensitive:
		// The library's error may quote a key.
		return cty.DynamicVal, diag.Errorf(o.config.Expr.Range(), "Invalid output value", "The value does not fit the type of output %q. It holds a secret, so no more is shown.", o.config.Name)
	}
	return cty.DynamicVal, diag.Errorf(o.config.Expr.Range(), "Invalid output value", "The value does not fit the type of output %q: %s.", o.config.Name, err)
}

func (o *output) marked(value cty.Value) cty.Value {
	if o.config.Sensitive {
		value = value.Mark(schema.Sensitive)
	}
	if o.config.Ephemeral {
		value = value.Mark(schema.Ephemeral)
	}
	return value
}

func (o *output) widest(c *cell) cty.Value {
	value, _ := o.typed(o.expr.Widest(c.foresight()))
	return o.marked(value)
}

// outputChanges compares the root outputs that the walk reached with the state's.
func (w *walk) outputChanges() []*plan.OutputChange {
	null := cty.NullVal(cty.DynamicPseudoType)
	changes := map[string]*plan.OutputChange{}
	for name, old := range w.state.Outputs {
		if gone := w.graph.root.outputs[name] == nil || w.options.Mode == plan.Destroy; gone && !w.targeted() {
			changes[name] = &plan.OutputChange{Name: name, Action: change.Delete, Before: old.Value, BeforeSensitive: old.Sensitive, After: null}
		}
	}
	for name, o := range w.graph.root.outputs {
		c := w.root.cell(o.node)
		if c.failed || c.excluded || w.targeted() && len(w.graph.ancestors(o.node).ranks) == 0 {
			continue
		}
		old, existed := w.state.Outputs[name]
		oc := &plan.OutputChange{Name: name, Before: null, BeforeSensitive: old.Sensitive, AfterSensitive: o.config.Sensitive, Deferred: c.deferredBy != nil}
		if oc.After, _, _ = schema.Unmark(c.value); existed {
			oc.Before = old.Value
		}
		switch {
		case !existed && oc.After.IsNull():
		case !existed:
			oc.Action = change.Create
		case old.Sensitive != oc.AfterSensitive || !sameValue(oc.Before, oc.After):
			oc.Action = change.Update
		}
		changes[name] = oc
	}
	return inOrder(changes)
}

func sameValue(a, b cty.Value) bool {
	if schema.RawEquals(a, b) {
		return schema.WhollyKnown(b)
	}
	equal := a.Equals(b)
	return equal.IsKnown() && equal.True()
}

// storeOutputs writes the results of output changes into a state. What is still
// unknown comes from instances that the run left out, and is stored as null.
func (g *graph) storeOutputs(s *state.State, changes []*plan.OutputChange) {
	for _, oc := range changes {
		switch {
		case oc.Deferred:
		case oc.After.IsNull():
			delete(s.Outputs, oc.Name)
		default:
			value := oc.After
			if !schema.WhollyKnown(value) {
				value = cty.UnknownAsNull(value)
			}
			s.Outputs[oc.Name] = state.Output{Value: value, Sensitive: oc.AfterSensitive, Deprecated: g.root.outputs[oc.Name].config.Deprecated}
		}
	}
}
