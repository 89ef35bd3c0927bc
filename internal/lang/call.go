package lang

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/tenon-iac/tenon/internal/lang/funcs"
	"github.com/tenon-iac/tenon/internal/schema"
)

// call is a function call that avoids cty's hidden costs: every argument is
// walked whole, and try runs twice.
// Whatever is unusual, errors included, is left to the plain call.
type call struct {
	*hclsyntax.FunctionCallExpr
	name string // without core::
}

func (c call) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	f, ok := findFunction(ctx, c.Name)
	switch {
	case !ok || c.name == "can" || c.name == "templatestring" || c.name == "try" && c.ExpandFinal:
		return c.FunctionCallExpr.Value(ctx)
	case c.name == "try":
		return c.try(ctx)
	}
	args := make([]evaluated, len(c.Args))
	for i, arg := range c.Args {
		args[i] = evaluate(arg, ctx)
	}
	if v, ok := c.direct(f, args); ok {
		return v, nil
	}
	plain := *c.FunctionCallExpr
	plain.Args = asExpressions(args)
	return valueInPlaceOf(c.FunctionCallExpr, &plain, ctx)
}

func findFunction(ctx *hcl.EvalContext, name string) (function.Function, bool) {
	for ; ctx != nil; ctx = ctx.Parent() {
		if f, ok := ctx.Functions[name]; ok {
			return f, true
		}
	}
	return function.Function{}, false
}

func (c call) try(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	failed := *c.FunctionCallExpr
	failed.Args = nil
	for _, arg := range c.Args {
		result := evaluate(arg, ctx)
		switch {
		case slices.ContainsFunc(result.diags, funcs.Exceeded):
			return cty.DynamicVal, result.diags
		case result.diags.HasErrors():
			failed.Args = append(failed.Args, result)
		case result.value.IsWhollyKnown():
			return result.value, nil
		default:
			return cty.DynamicVal, nil
		}
	}
	return failed.Value(ctx)
}

// direct answers a call by its shortcut, if it has one that takes these arguments.
func (c call) direct(f function.Function, args []evaluated) (cty.Value, bool) {
	answer := shortcuts[c.name]
	if answer == nil || len(args) == 0 {
		return cty.NilVal, false
	}
	values := make([]cty.Value, 0, len(args))
	for i, arg := range args {
		switch {
		case len(arg.diags) > 0:
			return cty.NilVal, false
		case !c.ExpandFinal || i < len(args)-1:
			values = append(values, arg.value)
		case isSettled(arg.value) && isSequence(arg.value.Type()):
			values = append(values, arg.value.AsValueSlice()...)
		default:
			return cty.NilVal, false
		}
	}
	if len(values) == 0 {
		return cty.NilVal, false
	}
	return answer(f, values)
}

// membership is contains() over a collection that all instances share. It
// indexes a collection of plain strings once.
type membership struct{ call }

func (m *membership) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	index := once(ctx, m, func() map[string]struct{} { return stringSet(evaluate(m.Args[0], ctx)) })
	if index != nil {
		if wanted := evaluate(m.Args[1], ctx); len(wanted.diags) == 0 && isPlain(wanted.value, cty.String) {
			_, found := index[wanted.value.AsString()]
			return cty.BoolVal(found), nil
		}
	}
	return m.call.Value(ctx)
}

func stringSet(collection evaluated) map[string]struct{} {
	v := collection.value
	if len(collection.diags) > 0 || !isSettled(v) || !isSequence(v.Type()) && !v.Type().IsSetType() {
		return nil
	}
	set := make(map[string]struct{}, v.LengthInt())
	for _, element := range schema.Elements(v) {
		if !isPlain(element, cty.String) {
			return nil
		}
		set[element.AsString()] = struct{}{}
	}
	return set
}
