package aso

import (
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/functions"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

const (
	// maxExpressionCost bounds an expression's work, in CEL's units. It is
	// Kubernetes' own limit for one rule.
	maxExpressionCost = 1_000_000
	// bytesPerCost is CEL's own rate for strings.
	bytesPerCost = 10
	// maxText is all that a ConfigMap or a Secret holds.
	maxText = 1 << 20
	// maxDigits bounds the precision in a format, each digit of which is written.
	maxDigits = 100
)

// weight is about how many bytes a value takes when written out, counted no
// further than limit. Lists share their parts, so it can far exceed their memory.
func weight(v ref.Val, limit int) int {
	total := 1
	switch v := v.(type) {
	case types.String:
		return len(v)
	case types.Bytes:
		return len(v)
	case traits.Iterable:
		for items := v.Iterator(); total <= limit && items.HasNext() == types.True; {
			item := items.Next()
			total += bytesPerCost + weight(item, limit-total)
			if entries, isMap := v.(traits.Mapper); isMap {
				total += weight(entries.Get(item), limit-total)
			}
		}
	}
	return total
}

// sizeCosts charges the calls that build values by what they build. CEL takes
// each for one unit, although twenty of them can make a million items.
type sizeCosts struct{}

// CallCost implements interpreter.ActualCostEstimator.
func (sizeCosts) CallCost(function, _ string, args []ref.Val, result ref.Val) *uint64 {
	switch function {
	case "replace", "join", "format", "aso.parseResourceId":
		args = []ref.Val{result}
	case operators.Add, "cel.@mapInsert":
	default:
		return nil
	}
	cost := uint64(1)
	for _, arg := range args {
		switch arg.(type) {
		case traits.MutableLister, traits.MutableMapper: // What a loop has gathered is paid for.
		default:
			cost += uint64(weight(arg, maxExpressionCost*bytesPerCost) / bytesPerCost) //nolint:gosec // It is not negative.
		}
	}
	return &cost
}

// limitText makes the functions that can multiply a text refuse too long a result
// beforehand. A cost is charged only after the call.
func limitText(env *cel.Env) (*cel.Env, error) {
	var options []cel.EnvOption
	for _, name := range []string{"replace", "join", "format"} {
		declared := env.Functions()[name]
		bindings, err := declared.Bindings()
		if err != nil {
			return nil, err
		}
		for _, overload := range declared.OverloadDecls() {
			own := bindings[slices.IndexFunc(bindings, func(b *functions.Overload) bool { return b.Operator == overload.ID() })]
			options = append(options, cel.Function(name,
				cel.MemberOverload(overload.ID(), overload.ArgTypes(), overload.ResultType(), cel.FunctionBinding(limited(name, own)))))
		}
	}
	return env.Extend(options...)
}

func limited(name string, own *functions.Overload) functions.FunctionOp {
	return func(args ...ref.Val) ref.Val {
		switch {
		case textLength(name, args) > maxText:
			return types.NewErr("%s would give more than the limit of 1 MiB", name)
		case own.Function != nil:
			return own.Function(args...)
		case own.Binary != nil:
			return own.Binary(args[0], args[1])
		}
		return own.Unary(args[0])
	}
}

// textLength estimates a call's result from above.
func textLength(name string, args []ref.Val) int {
	length := 0
	for _, arg := range args {
		length += weight(arg, maxText)
	}
	text := func(i int) string { s, _ := args[i].(types.String); return string(s) }
	if list, isList := args[0].(traits.Lister); isList && len(args) > 1 {
		items, _ := list.Size().(types.Int)
		length += int(items) * len(text(1))
	} else if name == "replace" {
		length += strings.Count(text(0), text(1)) * len(text(2))
	}
	return length
}
