package funcs

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// BranchLimits gives the errors of the limits that a conditional's branches met. HCL
// drops one branch's if the other is chosen, but converts that to a type which the two
// share, so its value would not be the peers'. Only a string is never converted.
func BranchLimits(yes, no cty.Value, yesDiags, noDiags hcl.Diagnostics) hcl.Diagnostics {
	return append(limitsBeside(no, yesDiags), limitsBeside(yes, noDiags)...)
}

func limitsBeside(other cty.Value, branch hcl.Diagnostics) hcl.Diagnostics {
	if len(branch) == 0 || other.Type() == cty.String {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(branch), func(d *hcl.Diagnostic) bool { return !Exceeded(d) })
}

// MindBranches makes the conditionals of a syntax tree fail with their BranchLimits.
// Afterwards the tree serves only to be evaluated, by one goroutine.
func MindBranches(tree hclsyntax.Expression) {
	var found []*hclsyntax.ConditionalExpr
	_ = hclsyntax.VisitAll(tree, func(node hclsyntax.Node) hcl.Diagnostics {
		if c, ok := node.(*hclsyntax.ConditionalExpr); ok {
			found = append(found, c)
		}
		return nil
	})
	for _, c := range found {
		yes, no := &branch{Expression: c.TrueResult}, &branch{Expression: c.FalseResult}
		c.Condition, c.TrueResult, c.FalseResult = choice{c.Condition, yes, no}, yes, no
	}
}

// branch keeps its latest result.
type branch struct {
	hclsyntax.Expression
	value cty.Value
	diags hcl.Diagnostics
}

func (b *branch) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	b.value, b.diags = b.Expression.Value(ctx)
	return b.value, b.diags
}

// choice is a condition, which HCL evaluates after both branches.
type choice struct {
	hclsyntax.Expression
	yes, no *branch
}

func (c choice) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if diags := BranchLimits(c.yes.value, c.no.value, c.yes.diags, c.no.diags); len(diags) > 0 {
		return cty.UnknownVal(cty.Bool), diags
	}
	return c.Expression.Value(ctx)
}
