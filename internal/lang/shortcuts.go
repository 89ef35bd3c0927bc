package lang

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/tenon-iac/tenon/internal/schema"
)

// A shortcut gives a function's result for its usual arguments, of which there is
// at least one, and declines the rest. These functions only pick or arrange
// elements, so cty's walks through all of each argument are most of their cost.
type shortcut func(f function.Function, args []cty.Value) (cty.Value, bool)

var shortcuts = map[string]shortcut{
	"concat": quickConcat, "element": quickElement, "flatten": quickFlatten, "keys": quickKeys,
	"length": quickLength, "lookup": quickLookup, "merge": quickMerge, "slice": quickSlice, "values": quickValues,
}

func quickLength(_ function.Function, args []cty.Value) (cty.Value, bool) {
	v, marks := args[0].Unmark()
	// A set's unknown members may turn out to be equal.
	counted := isSequence(v.Type()) || isMapping(v.Type()) || v.Type().IsSetType() && schema.WhollyKnown(v)
	if len(args) != 1 || !isSettled(v) || !counted {
		return cty.NilVal, false
	}
	return cty.NumberIntVal(int64(v.LengthInt())).WithMarks(marks), true
}

func quickElement(_ function.Function, args []cty.Value) (cty.Value, bool) {
	list, marks := args[0].Unmark()
	if len(args) != 2 || !isSettled(list) || !isSequence(list.Type()) || !isPlain(args[1], cty.Number) {
		return cty.NilVal, false
	}
	i, whole := exactInteger(args[1].AsBigFloat())
	n := int64(list.LengthInt())
	if !whole || i < 0 || n == 0 {
		return cty.NilVal, false
	}
	return list.Index(cty.NumberIntVal(i % n)).WithMarks(marks), true
}

func quickSlice(_ function.Function, args []cty.Value) (cty.Value, bool) {
	if len(args) != 3 || !isSettled(args[0]) || !args[0].Type().IsTupleType() || !isPlain(args[1], cty.Number) || !isPlain(args[2], cty.Number) {
		return cty.NilVal, false
	}
	start, wholeStart := exactInteger(args[1].AsBigFloat())
	end, wholeEnd := exactInteger(args[2].AsBigFloat())
	if !wholeStart || !wholeEnd || start < 0 || end < start || end > int64(args[0].LengthInt()) {
		return cty.NilVal, false
	}
	return cty.TupleVal(args[0].AsValueSlice()[start:end]), true
}

func quickLookup(lookup function.Function, args []cty.Value) (cty.Value, bool) {
	from, marks := args[0].Unmark()
	if len(args) < 2 || len(args) > 3 || !isSettled(from) || !isMapping(from.Type()) {
		return cty.NilVal, false
	}
	text, ok := appendText(nil, args[1])
	if !ok {
		return cty.NilVal, false
	}
	name, ty := string(text), from.Type()
	key := cty.StringVal(name)
	switch {
	case ty.IsObjectType() && ty.HasAttribute(name):
		return from.GetAttr(name).WithMarks(marks), true
	case ty.IsObjectType():
		return args[len(args)-1].WithMarks(marks), len(args) == 3
	case from.HasIndex(key).True():
		from = cty.MapVal(map[string]cty.Value{name: from.Index(key)})
	default:
		from = cty.MapValEmpty(ty.ElementType())
	}
	// A map's default must be converted and checked even if it is not needed.
	v, err := lookup.Call(append([]cty.Value{from.WithMarks(marks), key}, args[2:]...))
	return v, err == nil
}

func isObject(v cty.Value) bool { return isSettled(v) && v.Type().IsObjectType() }

func quickKeys(_ function.Function, args []cty.Value) (cty.Value, bool) {
	if len(args) != 1 || !isObject(args[0]) {
		return cty.NilVal, false
	}
	keys := make([]cty.Value, 0, args[0].LengthInt())
	for key := range args[0].Elements() {
		keys = append(keys, key)
	}
	return cty.TupleVal(keys), true
}

func quickValues(_ function.Function, args []cty.Value) (cty.Value, bool) {
	if len(args) != 1 || !isObject(args[0]) {
		return cty.NilVal, false
	}
	return cty.TupleVal(args[0].AsValueSlice()), true
}

func quickMerge(_ function.Function, args []cty.Value) (cty.Value, bool) {
	merged := map[string]cty.Value{}
	for _, arg := range args {
		if !isObject(arg) {
			return cty.NilVal, false
		}
		for name := range arg.Type().AttributeTypes() {
			merged[name] = arg.GetAttr(name)
		}
	}
	return cty.ObjectVal(merged), true
}

// quickConcat leaves lists alone, unless a tuple among them makes the result one too.
func quickConcat(_ function.Function, args []cty.Value) (cty.Value, bool) {
	if !slices.ContainsFunc(args, func(v cty.Value) bool { return v.Type().IsTupleType() }) {
		return cty.NilVal, false
	}
	var all []cty.Value
	for _, arg := range args {
		if !isSettled(arg) || !isSequence(arg.Type()) {
			return cty.NilVal, false
		}
		all = append(all, arg.AsValueSlice()...)
	}
	return cty.TupleVal(all), true
}

func quickFlatten(_ function.Function, args []cty.Value) (cty.Value, bool) {
	if len(args) != 1 || !isSettled(args[0]) || !isSequence(args[0].Type()) {
		return cty.NilVal, false
	}
	leaves, ok := appendLeaves(nil, args[0])
	return cty.TupleVal(leaves), ok
}

func appendLeaves(leaves []cty.Value, v cty.Value) (_ []cty.Value, ok bool) {
	if !isSequence(v.Type()) && !v.Type().IsSetType() {
		return append(leaves, v), v.IsWhollyKnown()
	}
	if !isSettled(v) {
		return nil, false
	}
	for _, element := range schema.Elements(v) {
		if leaves, ok = appendLeaves(leaves, element); !ok {
			return nil, false
		}
	}
	return leaves, true
}
