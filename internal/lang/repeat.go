package lang

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/lang/funcs"
	"github.com/tenon-iac/tenon/internal/schema"
)

// MaxInstances is the most instances that one run may have, far above real
// use, so that a mistyped count fails at once and does not fill the memory.
const MaxInstances = 500_000

const overLimit = "The value is above the limit of 500,000 instances. Check the arithmetic, or split the configuration."

// Instance is one repetition of a block.
type Instance struct {
	Key addr.Key
	// Value is each.value; the zero Value if there is none or it is unknown.
	Value cty.Value
}

func (i Instance) value() cty.Value {
	if i.Value == cty.NilVal {
		return cty.DynamicVal
	}
	return i.Value
}

// Repeat is how a block repeats.
type Repeat uint8

// The ways to repeat.
const (
	Once Repeat = iota
	Count
	ForEach
	Enabled
)

func (r Repeat) String() string { return [...]string{"", "count", "for_each", "enabled"}[r] }

// Repetition is a block's count, for_each or enabled argument.
type Repetition struct {
	Repeat Repeat
	Expr   *Expr // nil for Once
	// Sequences lets for_each take a list or tuple, as an import block's does.
	Sequences bool
}

// Repetition compiles whichever of the three arguments is set, and allows the
// expressions compiled after it to use count or each.
func (c *Compiler) Repetition(count, forEach, enabled hcl.Expression) Repetition {
	var r Repetition
	switch {
	case count != nil:
		r = Repetition{Repeat: Count, Expr: c.Expr(count)}
	case forEach != nil:
		r = Repetition{Repeat: ForEach, Expr: c.Expr(forEach)}
	case enabled != nil:
		r = Repetition{Repeat: Enabled, Expr: c.Expr(enabled)}
	}
	c.Count, c.Each = r.Repeat == Count, r.Repeat == ForEach
	return r
}

// Keyed reports whether the instances have keys.
func (r Repetition) Keyed() bool { return r.Repeat == Count || r.Repeat == ForEach }

// Unknown is the instance that stands for all, when their keys are unknown.
func (r Repetition) Unknown() Instance {
	if r.Keyed() {
		return Instance{Key: addr.AnyKey}
	}
	return Instance{}
}

// Expand lists a block's instances in order of key, if they are known.
func (r Repetition) Expand(s Scope) (instances []Instance, known bool, diags hcl.Diagnostics) {
	if r.Repeat == Once {
		return []Instance{{}}, true, nil
	}
	v, diags := r.Expr.Value(s)
	if diags.HasErrors() {
		return nil, false, diags
	}
	instances, known, problem := r.instances(v)
	if problem == "" {
		return instances, known, diags
	}
	refusal := r.Expr.Errorf(s, "Invalid "+r.Repeat.String()+" argument", "%s", problem)
	if problem == overLimit {
		refusal[0].Extra = funcs.LimitError(overLimit)
	}
	return nil, false, append(diags, refusal...)
}

// instances reads an argument's value, or says what is wrong with it.
func (r Repetition) instances(marked cty.Value) (instances []Instance, known bool, problem string) {
	v, _ := marked.Unmark()
	switch {
	case marked.HasMark(schema.Ephemeral):
		return nil, false, "The value is ephemeral, but instance keys are stored. Derive it from values that are not ephemeral."
	case marked.HasMark(schema.Sensitive) && r.Repeat != Count:
		return nil, false, "The value is sensitive, and would show in the addresses of the instances. If the keys are no secret, wrap them in nonsensitive()."
	case v.IsNull():
		return nil, false, "The value is null. " + r.wanted()
	case r.Repeat == ForEach:
		return r.elements(v)
	case r.Repeat == Enabled:
		on, err := convert.Convert(v, cty.Bool)
		if err != nil {
			return nil, false, "The value is " + describeType(v.Type()) + ". " + r.wanted()
		}
		if on.IsKnown() && on.True() {
			return []Instance{{}}, true, ""
		}
		return nil, on.IsKnown(), ""
	}
	number, err := convert.Convert(v, cty.Number)
	if err != nil {
		return nil, false, "The value is " + describeType(v.Type()) + ". " + r.wanted()
	}
	if !number.IsKnown() {
		return nil, false, ""
	}
	if number.GreaterThan(cty.NumberIntVal(MaxInstances)).True() {
		return nil, false, overLimit
	}
	n, ok := addr.KeyOf(number)
	if !ok {
		return nil, false, "The value is negative or has a fraction. " + r.wanted()
	}
	instances = make([]Instance, n.Index())
	for i := range instances {
		instances[i].Key = addr.IntKey(i)
	}
	return instances, true, ""
}

func (r Repetition) elements(v cty.Value) (instances []Instance, known bool, problem string) {
	ty := v.Type()
	switch {
	case ty == cty.DynamicPseudoType:
		return nil, false, ""
	case !isMapping(ty) && !ty.IsSetType() && (!r.Sequences || !isSequence(ty)):
		return nil, false, "The value is " + describeType(ty) + ". " + r.wanted()
	case !v.IsKnown():
		return nil, false, ""
	case v.LengthInt() > MaxInstances:
		return nil, false, overLimit
	case ty.IsSetType() && v.LengthInt() > 0 && ty.ElementType() != cty.String && ty.ElementType() != cty.DynamicPseudoType:
		return nil, false, "The value is " + describeType(ty) + ". " + r.wanted()
	}
	instances = make([]Instance, 0, v.LengthInt())
	for key, value := range schema.Elements(v) {
		if !key.IsKnown() {
			return nil, false, ""
		}
		k, ok := addr.KeyOf(key)
		if !ok {
			return nil, false, "The set holds a null, which cannot be a key. Filter it out, for example with compact()."
		}
		instances = append(instances, Instance{k, value})
	}
	return instances, true, ""
}

func (r Repetition) wanted() string {
	return [...]string{
		Count:   "count takes a whole number, zero or more.",
		ForEach: "for_each takes a map or a set of strings; toset() makes a set from a list.",
		Enabled: "enabled takes true or false.",
	}[r.Repeat]
}

func describeType(ty cty.Type) string { return "of type " + ty.FriendlyName() }

// Collect is the value of a block, given those of its instances.
func (r Repetition) Collect(instances []Instance, values []cty.Value) cty.Value {
	switch {
	case r.Repeat == Count:
		return cty.TupleVal(values)
	case r.Repeat == ForEach:
		byKey := make(map[string]cty.Value, len(values))
		for i, instance := range instances {
			byKey[instance.Key.Name()] = values[i]
		}
		return cty.ObjectVal(byKey)
	case len(values) == 0:
		return cty.NullVal(cty.DynamicPseudoType)
	default:
		return values[0]
	}
}
