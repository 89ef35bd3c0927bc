package lang

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/schema"
)

// iterated is the collection of a for expression. It hands a large set over as a value that
// iterates alike and needs no sorting: a list if the expression takes no key, or else, for
// strings, the map from each to itself. The parentheses let HCL's search for references
// see a collection that is itself one.
type iterated struct {
	*hclsyntax.ParenthesesExpr
	keyed bool
}

func (e iterated) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	v, diags := e.Expression.Value(ctx)
	if e.keyed && !v.Type().Equals(cty.Set(cty.String)) {
		return v, diags
	}
	members, ok := schema.SortedMembers(v)
	switch {
	case !ok:
		return v, diags
	case !e.keyed:
		return cty.ListVal(members), diags
	}
	byName := make(map[string]cty.Value, len(members))
	for _, member := range members {
		byName[member.AsString()] = member
	}
	return cty.MapVal(byName), diags
}
