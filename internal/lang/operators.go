package lang

import (
	"math/big"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// template is a string with interpolations. cty takes 25 µs to write a number,
// searching for the shortest decimal that reads back; a whole one needs no search.
type template struct{ *hclsyntax.TemplateExpr }

func (t template) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	parts, text, simple := make([]evaluated, 0, 8), make([]byte, 0, 64), true
	for _, part := range t.Parts {
		result := evaluate(part, ctx)
		parts = append(parts, result)
		if simple = simple && len(result.diags) == 0; simple {
			text, simple = appendText(text, result.value)
		}
	}
	if simple {
		return cty.StringVal(string(text)), nil
	}
	for _, part := range parts {
		if diags := CheckNumbers(part.value, part.Range()); diags != nil {
			return cty.UnknownVal(cty.String), diags
		}
	}
	plain := hclsyntax.TemplateExpr{Parts: asExpressions(parts), SrcRange: t.SrcRange}
	return plain.Value(ctx)
}

// appendText appends a plain string or whole number, and declines the rest.
func appendText(text []byte, v cty.Value) (_ []byte, ok bool) {
	switch {
	case isPlain(v, cty.String):
		return append(text, v.AsString()...), true
	case isPlain(v, cty.Number):
		n, ok := exactInteger(v.AsBigFloat())
		return strconv.AppendInt(text, n, 10), ok
	}
	return nil, false
}

// exactInteger declines -0, and a number whose last digits its precision does not hold.
func exactInteger(f *big.Float) (int64, bool) {
	n, accuracy := f.Int64()
	return n, accuracy == big.Exact && f.IsInt() && (n != 0 || !f.Signbit()) && f.MantExp(nil) < int(f.Prec())
}

// operation is a binary operator. On plain operands it skips the function call,
// which checks, converts and walks them.
type operation struct{ *hclsyntax.BinaryOpExpr }

func (o operation) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	left, right := evaluate(o.LHS, ctx), evaluate(o.RHS, ctx)
	if len(left.diags)+len(right.diags) == 0 {
		if v, ok := plainOperation(o.Op, left.value, right.value); ok {
			return v, nil
		}
	}
	plain := *o.BinaryOpExpr
	plain.LHS, plain.RHS = left, right
	return valueInPlaceOf(o.BinaryOpExpr, &plain, ctx)
}

// Division is left out, since it can fail.
var numberOperations = map[*hclsyntax.Operation]func(a, b cty.Value) cty.Value{
	hclsyntax.OpAdd: cty.Value.Add, hclsyntax.OpSubtract: cty.Value.Subtract, hclsyntax.OpMultiply: cty.Value.Multiply,
	hclsyntax.OpLessThan: cty.Value.LessThan, hclsyntax.OpLessThanOrEqual: cty.Value.LessThanOrEqualTo,
	hclsyntax.OpGreaterThan: cty.Value.GreaterThan, hclsyntax.OpGreaterThanOrEqual: cty.Value.GreaterThanOrEqualTo,
}

func plainOperation(op *hclsyntax.Operation, a, b cty.Value) (cty.Value, bool) {
	switch {
	case op == hclsyntax.OpEqual || op == hclsyntax.OpNotEqual:
		equal, ok := plainlyEqual(a, b)
		return cty.BoolVal(equal == (op == hclsyntax.OpEqual)), ok
	case !isSettled(a) || !isPlain(b, a.Type()):
	case a.Type() == cty.Bool && op == hclsyntax.OpLogicalAnd:
		return a.And(b), true
	case a.Type() == cty.Bool && op == hclsyntax.OpLogicalOr:
		return a.Or(b), true
	case a.Type() == cty.Number && numberOperations[op] != nil && !a.AsBigFloat().IsInf() && !b.AsBigFloat().IsInf():
		return numberOperations[op](a, b), true
	}
	return cty.NilVal, false
}

// plainlyEqual compares with null, and compares primitives and sequences of them.
func plainlyEqual(a, b cty.Value) (equal, ok bool) {
	switch {
	case !b.IsMarked() && b.IsNull():
		return a.IsNull(), a.IsKnown() && !a.ContainsMarked()
	case isPrimitive(a) && isPrimitive(b):
		return samePrimitive(a, b), true
	case !isSettled(a) || !isSettled(b) || !isSequence(a.Type()) || !isSequence(b.Type()):
		return false, false
	}
	left, right := a.AsValueSlice(), b.AsValueSlice()
	if other := func(v cty.Value) bool { return !isPrimitive(v) }; slices.ContainsFunc(left, other) || slices.ContainsFunc(right, other) {
		return false, false
	}
	return a.Type().Equals(b.Type()) && slices.EqualFunc(left, right, samePrimitive), true
}

func isPrimitive(v cty.Value) bool { return v.Type().IsPrimitiveType() && isSettled(v) }

func samePrimitive(a, b cty.Value) bool {
	if a.Type() == cty.String && b.Type() == cty.String {
		return a.AsString() == b.AsString()
	}
	return a.Equals(b).True()
}
