package lang

import (
	"math"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tenon-iac/tenon/internal/lang/funcs"
)

// level says how often a subexpression's value changes: perInstance, or with
// the loop at that depth (from 1), or never within a cell.
type level int

const (
	perInstance level = 0
	invariant   level = math.MaxInt
)

// rewriter copies a syntax tree, wrapping the nodes whose plain evaluation
// is slow, or makes a cell cost the square of its size. The source tree is shared
// between the calls of a module, so it is never changed.
type rewriter struct {
	compiler *Compiler
	loops    []*hclsyntax.ForExpr
}

func (r *rewriter) rewrite(source hclsyntax.Expression) (hclsyntax.Expression, level) {
	switch e := source.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return e, r.traversal(e)
	case *hclsyntax.AnonSymbolExpr:
		return e, level(len(r.loops))
	case *hclsyntax.ParenthesesExpr:
		e = clone(e)
		return e, r.children(&e.Expression)
	case *hclsyntax.RelativeTraversalExpr:
		e = clone(e)
		return e, r.children(&e.Source)
	case *hclsyntax.IndexExpr:
		e = clone(e)
		return e, r.children(&e.Collection, &e.Key)
	case *hclsyntax.BinaryOpExpr:
		e = clone(e)
		return operation{e}, r.children(&e.LHS, &e.RHS)
	case *hclsyntax.UnaryOpExpr:
		e = clone(e)
		return e, r.children(&e.Val)
	case *hclsyntax.ConditionalExpr:
		e = clone(e)
		defer r.compiler.guard()()
		return conditional{e}, r.children(&e.Condition, &e.TrueResult, &e.FalseResult)
	case *hclsyntax.TemplateWrapExpr:
		e = clone(e)
		return e, r.children(&e.Wrapped)
	case *hclsyntax.TemplateJoinExpr:
		e = clone(e)
		return e, r.children(&e.Tuple)
	case *hclsyntax.TemplateExpr:
		if e.IsStringLiteral() {
			return &hclsyntax.LiteralValueExpr{Val: e.Parts[0].(*hclsyntax.LiteralValueExpr).Val, SrcRange: e.SrcRange}, invariant
		}
		e = clone(e)
		return template{e}, r.children(slots(&e.Parts)...)
	case *hclsyntax.TupleConsExpr:
		e = clone(e)
		return e, r.children(slots(&e.Exprs)...)
	case *hclsyntax.ObjectConsExpr:
		return r.object(clone(e))
	case *hclsyntax.FunctionCallExpr:
		return r.call(clone(e))
	case *hclsyntax.ForExpr:
		f := clone(e)
		l := r.loop(f, &f.CollExpr, &f.KeyExpr, &f.ValExpr, &f.CondExpr)
		f.CollExpr = iterated{&hclsyntax.ParenthesesExpr{Expression: f.CollExpr, SrcRange: f.CollExpr.Range()}, f.KeyVar != ""}
		return f, l
	case *hclsyntax.SplatExpr:
		e = clone(e)
		return e, r.loop(&hclsyntax.ForExpr{}, &e.Source, &e.Each)
	}
	return source, invariant
}

func clone[T any](node *T) *T { return new(*node) }

// slots gives a node its own copy of a list of children, and points at each.
func slots(list *[]hclsyntax.Expression) []*hclsyntax.Expression {
	*list = slices.Clone(*list)
	pointers := make([]*hclsyntax.Expression, len(*list))
	for i := range *list {
		pointers[i] = &(*list)[i]
	}
	return pointers
}

func (r *rewriter) traversal(e *hclsyntax.ScopeTraversalExpr) level {
	root := e.Traversal.RootName()
	for depth, loop := range slices.Backward(r.loops) {
		if root == loop.KeyVar || root == loop.ValVar {
			return level(depth + 1)
		}
	}
	if r.compiler.reference(e.Traversal) {
		return perInstance
	}
	return invariant
}

// children rewrites a node's children in place. If some vary, those that do not
// are the largest invariant subexpressions there, and are memoised.
func (r *rewriter) children(children ...*hclsyntax.Expression) level {
	lowest, steady := r.rewriteAll(children)
	if lowest != invariant {
		memoiseAll(steady)
	}
	return lowest
}

func (r *rewriter) rewriteAll(children []*hclsyntax.Expression) (lowest level, steady []*hclsyntax.Expression) {
	lowest = invariant
	for _, child := range children {
		if *child == nil {
			continue
		}
		var l level
		if *child, l = r.guarded(*child); l == invariant {
			steady = append(steady, child)
		}
		lowest = min(lowest, l)
	}
	return lowest, steady
}

func memoiseAll(children []*hclsyntax.Expression) {
	for _, child := range children {
		*child = memoise(*child)
	}
}

// loop rewrites a for or splat expression, whose body runs once per element.
func (r *rewriter) loop(names *hclsyntax.ForExpr, collection *hclsyntax.Expression, body ...*hclsyntax.Expression) level {
	outer, steady := r.rewriteAll([]*hclsyntax.Expression{collection})
	r.loops = append(r.loops, names)
	inner, steadyInBody := r.rewriteAll(body)
	memoiseAll(steadyInBody)
	if inner < level(len(r.loops)) {
		outer = min(outer, inner)
		memoiseAll(steady)
	}
	r.loops = r.loops[:len(r.loops)-1]
	return outer
}

func (r *rewriter) object(e *hclsyntax.ObjectConsExpr) (hclsyntax.Expression, level) {
	e.Items = slices.Clone(e.Items)
	children := make([]*hclsyntax.Expression, 0, len(e.Items))
	for i := range e.Items {
		item := &e.Items[i]
		children = append(children, &item.ValueExpr)
		key, ok := item.KeyExpr.(*hclsyntax.ObjectConsKeyExpr)
		switch {
		case !ok:
			children = append(children, &item.KeyExpr)
		case key.AsTraversal() == nil: // a bare word is a name, not a reference
			key = clone(key)
			item.KeyExpr = key
			children = append(children, &key.Wrapped)
		}
	}
	return e, r.children(children...)
}

func (r *rewriter) call(e *hclsyntax.FunctionCallExpr) (hclsyntax.Expression, level) {
	r.compiler.call(e)
	name := strings.TrimPrefix(e.Name, "core::")
	if name == "try" || name == "can" {
		defer r.compiler.guard()()
	}
	args := slots(&e.Args)
	if name == "convert" && len(args) > 1 {
		constraint, diags := funcs.TypeArgument(e.Args[1])
		r.compiler.Diags = append(r.compiler.Diags, diags...)
		e.Args[1] = &hclsyntax.LiteralValueExpr{Val: constraint, SrcRange: e.Args[1].Range()}
	}
	l, steady := r.rewriteAll(args)
	if funcs.Impure(name) {
		l = perInstance
	}
	if l != invariant {
		memoiseAll(steady)
	}
	if name == "contains" && l != invariant && len(args) == 2 && !e.ExpandFinal && slices.Contains(steady, args[0]) {
		return &membership{call{e, name}}, l
	}
	return call{e, name}, l
}
