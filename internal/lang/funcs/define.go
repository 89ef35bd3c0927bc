package funcs

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// The functions written here do not quote arguments in errors. cty takes the marks
// off before it calls a function, so any argument may be a secret.

type params = []function.Parameter

// param is a parameter that cty guards: the function sees it known, not null
// and without marks, and its marks go to the result.
func param(name string, ty cty.Type) function.Parameter {
	return function.Parameter{Name: name, Type: ty}
}

// maybeUnknown is a string parameter that the function sees even if it is unknown.
func maybeUnknown(name string) function.Parameter {
	return function.Parameter{Name: name, Type: cty.String, AllowUnknown: true}
}

// rawParam is a parameter that reaches the function just as it was given.
func rawParam(name string) function.Parameter {
	return function.Parameter{
		Name: name, Type: cty.DynamicPseudoType,
		AllowNull: true, AllowUnknown: true, AllowDynamicType: true, AllowMarked: true,
	}
}

func notNull(b *cty.RefinementBuilder) *cty.RefinementBuilder { return b.NotNull() }

// define makes a function whose result has a fixed type and is never null.
func define(ps params, result cty.Type, impl func(args []cty.Value) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		Params: ps, Type: function.StaticReturnType(result), RefineResult: notNull,
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) { return impl(args) },
	})
}

// defineDynamic makes a function that works out its result's type as it goes.
func defineDynamic(ps params, rest *function.Parameter, impl func(args []cty.Value) (cty.Value, error)) function.Function {
	return defineNullable(ps, rest, cty.DynamicPseudoType, impl)
}

// defineNullable makes a function whose result conforms to a type, and may be null.
func defineNullable(ps params, rest *function.Parameter, result cty.Type, impl func(args []cty.Value) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		Params: ps, VarParam: rest, Type: function.StaticReturnType(result),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) { return impl(args) },
	})
}

// defineText makes a function from one string to another.
func defineText(impl func(string) (string, error)) function.Function {
	return define(params{param("str", cty.String)}, cty.String, func(args []cty.Value) (cty.Value, error) {
		s, err := impl(args[0].AsString())
		if err != nil {
			return cty.NilVal, blame(0, err)
		}
		return cty.StringVal(s), nil
	})
}

// blame points an error at an argument. That would hide a LimitError, which is left as it is.
func blame(argument int, err error) error {
	if limitBehind(err) != "" {
		return err
	}
	return function.NewArgError(argument, err)
}

func isSequence(ty cty.Type) bool { return ty.IsListType() || ty.IsSetType() || ty.IsTupleType() }

func listOf(elements []cty.Value, element cty.Type) cty.Value {
	if len(elements) == 0 {
		return cty.ListValEmpty(element)
	}
	return cty.ListVal(elements)
}
