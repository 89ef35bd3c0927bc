package lang

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tenon-iac/tenon/internal/addr"
)

// tokenExpr compiles an expression that may meet tokens. One that fails is unknown.
func (c *Compiler) tokenExpr(source hcl.Expression) *Expr {
	first, r := len(c.Refs), rewriter{compiler: c}
	run, level := r.guarded(toNative(source))
	if level == invariant && (c.Count || c.Each || len(c.iterators) > 0) {
		run = memoise(run)
	}
	run = adjusted{run, func(v cty.Value) cty.Value { return v }}
	return &Expr{source: run, run: run, Varies: level != invariant, Refs: c.Refs[first:len(c.Refs):len(c.Refs)]}
}

// As is the expression, compiled for tokens, with its value ready for conversion to a type.
func (e *Expr) As(ty cty.Type) *Expr {
	return e.adjust(func(v cty.Value) cty.Value { return fit(v, ty) })
}

func (e *Expr) adjust(f func(cty.Value) cty.Value) *Expr {
	run := adjusted{e.run.(hclsyntax.Expression), f}
	return &Expr{source: run, run: run, Varies: e.Varies, Refs: e.Refs}
}

// ForTokens is the repetition, compiled for tokens, with its argument unknown
// where a token stands for all of it.
func (r Repetition) ForTokens() Repetition {
	switch r.Repeat {
	case Once:
	case ForEach:
		r.Expr = r.Expr.adjust(func(v cty.Value) cty.Value {
			// A conditional with a token in one branch does not convert the other.
			if v = hideWhole(v); isSequence(v.Type()) {
				if set, err := convert.Convert(v, cty.Set(cty.String)); err == nil {
					return set
				}
			}
			return v
		})
	default:
		r.Expr = r.Expr.adjust(hide)
	}
	return r
}

// hideWhole makes a value unknown if its elements cannot be listed.
func hideWhole(v cty.Value) cty.Value {
	if isAnyToken(v) || isOpen(v.Type()) {
		return cty.DynamicVal
	}
	return v
}

// adjusted passes an expression's value through a function.
type adjusted struct {
	hclsyntax.Expression
	adjust func(cty.Value) cty.Value
}

func (a adjusted) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	v, diags := a.Expression.Value(ctx)
	if diags.HasErrors() {
		return cty.DynamicVal, diags
	}
	return a.adjust(v), diags
}

// guard evaluates a node that would parse or compare a token.
type guard struct{ hclsyntax.Expression }

// guarded is rewrite, followed by what tokens need if there may be any.
func (r *rewriter) guarded(source hclsyntax.Expression) (hclsyntax.Expression, level) {
	node, l := r.rewrite(source)
	if !r.compiler.Tokens {
		return node, l
	}
	switch e := node.(type) {
	case *hclsyntax.UnaryOpExpr:
		e.Val = adjusted{e.Val, hide}
	case *hclsyntax.SplatExpr:
		e.Source = adjusted{e.Source, func(v cty.Value) cty.Value {
			if mayBeBlank(v) {
				return cty.DynamicVal
			}
			return asTuple(v)
		}}
	case *hclsyntax.ForExpr:
		guardLoop(e)
	case nestedLoops:
		guardLoop(e.ForExpr)
	case conditional:
		e.Condition = adjusted{e.Condition, hide}
		return guard{e}, l
	case *hclsyntax.ScopeTraversalExpr, *hclsyntax.RelativeTraversalExpr, *hclsyntax.IndexExpr, operation, call, *membership:
		return guard{e}, l
	}
	return node, l
}

func guardLoop(e *hclsyntax.ForExpr) {
	if e.CollExpr = (adjusted{e.CollExpr, hideWhole}); e.CondExpr != nil {
		e.CondExpr = adjusted{e.CondExpr, hide}
	}
}

// asTuple frees a list of open objects from having one type for each attribute.
func asTuple(marked cty.Value) cty.Value {
	if v, marks := marked.Unmark(); hasElements(v) && !isMapping(v.Type()) && !v.Type().IsTupleType() && isOpen(v.Type().ElementType()) {
		return cty.TupleVal(v.AsValueSlice()).WithMarks(marks)
	}
	return marked
}

// unwrapped is the syntax node inside the wrappers that compiling has added.
func unwrapped(e hclsyntax.Expression) hclsyntax.Expression {
	switch e := e.(type) {
	case adjusted:
		return unwrapped(e.Expression)
	case guard:
		return unwrapped(e.Expression)
	case *memo:
		return unwrapped(e.Expression)
	case iterated:
		return unwrapped(e.Expression)
	case conditional:
		return e.ConditionalExpr
	case nestedLoops:
		return e.ForExpr
	case call:
		return e.FunctionCallExpr
	}
	return e
}

// callLike is a call of e that minds tokens if the original does.
func callLike(original hclsyntax.Expression, e *hclsyntax.FunctionCallExpr, name string) hclsyntax.Expression {
	if original == unwrapped(original) {
		return call{e, name}
	}
	return guard{call{e, name}}
}

func (g guard) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	switch e := g.Expression.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		root, diags := e.Traversal[:1].TraverseAbs(ctx)
		return traverse(evaluated{e, root, diags}, e.Traversal[1:])
	case *hclsyntax.RelativeTraversalExpr:
		return traverse(evaluate(e.Source, ctx), e.Traversal)
	case *hclsyntax.IndexExpr:
		collection, key := evaluate(e.Collection, ctx), evaluate(e.Key, ctx)
		collection.diags = collection.diags.Extend(key.diags)
		return traverse(collection, hcl.Traversal{hcl.TraverseIndex{Key: key.value, SrcRange: e.BracketRange}})
	case operation:
		return operate(e, ctx)
	case conditional:
		return choose(e, ctx)
	case *membership:
		if tokenFree(e, ctx) {
			return e.Value(ctx)
		}
		return e.withTokens(ctx)
	}
	return g.Expression.(call).withTokens(ctx)
}

func traverse(from evaluated, steps hcl.Traversal) (cty.Value, hcl.Diagnostics) {
	v, diags := from.value, from.diags
	for _, step := range steps {
		if diags.HasErrors() {
			return cty.DynamicVal, diags
		}
		var more hcl.Diagnostics
		switch step := step.(type) {
		case hcl.TraverseAttr:
			v, more = index(v, cty.StringVal(step.Name), &step.SrcRange)
		case hcl.TraverseIndex:
			v, more = index(v, step.Key, &step.SrcRange)
		}
		diags = diags.Extend(more)
	}
	return v, diags
}

// index is collection[key]. It fails only if no value of any token could make it succeed.
func index(collection, key cty.Value, at *hcl.Range) (cty.Value, hcl.Diagnostics) {
	name, named := textOf(key)
	if isAnyToken(collection) {
		_, base := wholeToken(collection)
		step, ok := addr.KeyOf(key)
		switch {
		case !ok || key.IsMarked() || HasToken(name):
			return cty.DynamicVal, nil
		case named:
			base += "." + name
		default:
			base += step.String()
		}
		return cty.StringVal(Token(AnyToken, base)).WithSameMarks(collection), nil
	}
	if named && !HasToken(name) {
		if v := Attribute(collection, name); v != cty.NilVal {
			return v.WithSameMarks(key), nil
		}
	}
	v, diags := hcl.Index(collection, key, at)
	if diags.HasErrors() && (HasToken(name) || hasHiddenKeys(collection) && !collection.IsNull()) {
		return cty.DynamicVal, nil
	}
	return v, diags
}

func operate(e operation, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	left, right := evaluate(e.LHS, ctx), evaluate(e.RHS, ctx)
	if e.Op == hclsyntax.OpEqual || e.Op == hclsyntax.OpNotEqual {
		if equal, sure := surelyEqual(left.value, right.value); sure && len(left.diags)+len(right.diags) == 0 {
			return cty.BoolVal(equal == (e.Op == hclsyntax.OpEqual)).WithSameMarks(left.value, right.value), nil
		}
	}
	left.value, right.value = hide(left.value), hide(right.value)
	return (&hclsyntax.BinaryOpExpr{LHS: left, Op: e.Op, RHS: right, SrcRange: e.SrcRange}).Value(ctx)
}

// surelyEqual settles the comparisons that hold whatever a token stands for.
func surelyEqual(a, b cty.Value) (equal, sure bool) {
	a, _ = a.Unmark()
	b, _ = b.Unmark()
	if a.IsNull() || a.RawEquals(cty.StringVal("")) {
		a, b = b, a
	}
	switch {
	case b.IsNull() && hasElements(a):
		return false, true
	case !isTokenText(a):
		return false, false
	case a.RawEquals(b):
		return true, true
	}
	return false, !mayBeBlank(a) && (b.IsNull() || b.RawEquals(cty.StringVal("")))
}

// choose is a conditional. The type of a token or an open object says nothing,
// so it is not held against that of the other branch.
func choose(e conditional, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	condition, yes, no := evaluate(e.Condition, ctx), evaluate(e.TrueResult, ctx), evaluate(e.FalseResult, ctx)
	if !isAnyToken(yes.value) && !isAnyToken(no.value) {
		plain := conditional{&hclsyntax.ConditionalExpr{Condition: condition, TrueResult: yes, FalseResult: no, SrcRange: e.SrcRange}}
		if v, diags := plain.Value(ctx); !diags.HasErrors() || !holdsToken(yes.value) && !holdsToken(no.value) {
			return v, diags
		}
	}
	decided, marks := condition.value.Unmark()
	decided, err := convert.Convert(decided, cty.Bool)
	switch {
	case err != nil || condition.diags.HasErrors() || !isPlain(decided, cty.Bool):
		return cty.DynamicVal, condition.diags
	case decided.True():
		return yes.value.WithMarks(marks), yes.diags
	}
	return no.value.WithMarks(marks), no.diags
}
