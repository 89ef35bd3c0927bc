package lang

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/lang/funcs"
)

// maxLoopElements is lower than the limit on instances, as an element that is an
// object takes a kilobyte before it can be counted.
const maxLoopElements = 250_000

const errTooManyElements = funcs.LimitError(
	"These nested for expressions make more than the limit of 250,000 elements. Filter the collections first, or split the configuration.")

// nestedLoops is a for expression whose elements are made by other for
// expressions. Its size is a product, so it is counted as it grows.
type nestedLoops struct {
	*hclsyntax.ForExpr
	depth int // of each element, by loopDepth
	// even is set if all elements have the size of the first.
	even bool
}

// limitLoops wraps the rewritten copy of a for expression, if others are nested in it.
func limitLoops(source, rewritten *hclsyntax.ForExpr) hclsyntax.Expression {
	if depth := loopDepth(source.ValExpr); depth > 0 {
		return nestedLoops{rewritten, depth, isEven(source, nil)}
	}
	return rewritten
}

// isEven reports whether a loop and those in it keep each element of collections
// that do not depend on the loops around them.
func isEven(e *hclsyntax.ForExpr, outer []string) bool {
	varies := func(t hcl.Traversal) bool { return slices.Contains(outer, t.RootName()) }
	if e.CondExpr != nil || e.Group || slices.ContainsFunc(e.CollExpr.Variables(), varies) {
		return false
	}
	inner, direct := e.ValExpr.(*hclsyntax.ForExpr)
	return loopDepth(e.ValExpr) == 0 || direct && isEven(inner, append(outer, e.KeyVar, e.ValVar))
}

// loopDepth is how many levels of an expression's value are made by for expressions.
func loopDepth(source hclsyntax.Expression) int {
	switch e := source.(type) {
	case *hclsyntax.ForExpr:
		return 1 + loopDepth(e.ValExpr)
	case *hclsyntax.ParenthesesExpr:
		return loopDepth(e.Expression)
	case *hclsyntax.ConditionalExpr:
		return sharedDepth(e.TrueResult, e.FalseResult)
	case *hclsyntax.FunctionCallExpr:
		if e.Name == "flatten" || e.Name == "merge" || e.Name == "concat" {
			return min(sharedDepth(e.Args...), 1)
		}
	}
	return 0
}

// sharedDepth is the loopDepth of a value that is chosen or joined from parts. It
// is 0 if a part may be a large collection that no loop here has made.
func sharedDepth(parts ...hclsyntax.Expression) (deepest int) {
	for _, part := range parts {
		switch part.(type) {
		case *hclsyntax.TupleConsExpr, *hclsyntax.ObjectConsExpr, *hclsyntax.LiteralValueExpr:
			continue
		}
		depth := loopDepth(part)
		if depth == 0 {
			return 0
		}
		deepest = max(deepest, depth)
	}
	return deepest
}

func (n nestedLoops) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	plain, body := *n.ForExpr, &countedBody{Expression: n.ValExpr, depth: n.depth}
	if plain.ValExpr = body; n.even {
		collection := evaluate(n.CollExpr, ctx)
		plain.CollExpr, body.alike = collection, countElements(collection.value, 1)
	}
	v, diags := plain.Value(ctx)
	if !body.over {
		return v, diags
	}
	return cty.DynamicVal, exceeded(n.SrcRange, "Too many elements", errTooManyElements)
}

// countedBody is a loop's body in one run of the loop. HCL goes on after an
// error, so past the limit it does nothing.
type countedBody struct {
	hclsyntax.Expression
	depth, elements int
	// alike is the number of the loop's elements, if all have one size.
	alike int
	over  bool
}

func (b *countedBody) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if b.over {
		return cty.DynamicVal, nil
	}
	v, diags := b.Expression.Value(ctx)
	size := countElements(v, b.depth)
	b.elements += size
	b.over = b.elements > maxLoopElements || size*b.alike > maxLoopElements ||
		slices.ContainsFunc(diags, func(d *hcl.Diagnostic) bool { return d.Extra == errTooManyElements })
	return v, diags
}

func countElements(v cty.Value, depth int) (n int) {
	switch v, _ = v.Unmark(); {
	case !isSettled(v) || !v.CanIterateElements():
		return 1
	case depth == 1:
		return v.LengthInt()
	}
	for _, element := range v.Elements() {
		n += countElements(element, depth-1)
	}
	return n
}
