package guard

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/catalog/google"
	"github.com/tenon-iac/tenon/internal/change"
	"github.com/tenon-iac/tenon/internal/cloud/gcp/iam"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/provider"
)

// livePolicy is a policy as the cloud has it, or why it could not be read. It may
// be shared, and must not be changed.
type livePolicy struct {
	policy *iam.Policy
	// target has the arguments that name the policy, as the provider filled them in.
	target cty.Value
	err    error
}

// readPolicy reads the policy that a value is about, by refreshing an _iam_policy
// resource that exists only here. Unlike the data source, that tells a target which
// does not exist from one which may not be read. The first has an empty policy.
func (g *googleGuard) readPolicy(ctx context.Context, t iamType, v, meta cty.Value) livePolicy {
	typeName := t.Prefix + "_iam_policy"
	schema := g.Schemas().Type(addr.Managed, typeName)
	if schema == nil {
		return livePolicy{err: fmt.Errorf("the provider has no type %s", typeName)}
	}
	stand := with(schema.Block.EmptyValue(), "id", cty.StringVal(t.target(v).String()))
	for _, name := range t.Arguments() {
		if given := attribute(v, name); present(given) {
			stand = with(stand, name, given)
		}
	}
	result, diags := g.Provider.Read(ctx, provider.ReadRequest{Type: typeName, Prior: provider.Object{Value: stand}, Meta: meta})
	if diags.HasErrors() {
		return livePolicy{err: firstError(diags)}
	}
	if result.Value.IsNull() {
		return livePolicy{policy: &iam.Policy{}}
	}
	p, err := policyOf(result.Value)
	return livePolicy{policy: p, target: result.Value, err: err}
}

// policyForPlan is readPolicy, once for each policy.
func (g *googleGuard) policyForPlan(ctx context.Context, t iamType, v, meta cty.Value) livePolicy {
	return g.policyOnce(ctx, &g.policies, t, v, meta)
}

// policyOnce is readPolicy, unless seen has the answer.
func (g *googleGuard) policyOnce(ctx context.Context, seen *memo[string, livePolicy], t iamType, v, meta cty.Value) livePolicy {
	key := t.target(v).claim.Policy
	if key == provider.Any {
		key = t.Prefix
		for _, name := range t.Arguments() {
			key += " " + strconv.Quote(text(v, name))
		}
	}
	live := seen.get(key, func() livePolicy { return g.readPolicy(ctx, t, v, meta) })
	if completed := t.target(live.target); completed.known() {
		seen.get(completed.claim.Policy, func() livePolicy { return live })
	}
	return live
}

// evictions names the live grants that the plan of a binding or a policy would
// revoke. It reads nothing unless the plan changes the grants. If the policy cannot
// be read, it warns and goes by the state.
func (g *googleGuard) evictions(ctx context.Context, t iamType, req provider.PlanRequest, planned provider.Planned) (evicts []string, warnings hcl.Diagnostics) {
	prior := req.Prior.Value
	if !prior.IsNull() {
		unchanged := attribute(prior, t.grantsAttribute()).RawEquals(attribute(planned.Value, t.grantsAttribute()))
		// The engine plans a replacement again, as a create.
		if unchanged || len(change.ChangedPaths(prior, planned.Value, planned.RequiresReplace)) > 0 {
			return nil, nil
		}
	}
	part := t.part(planned.Value)
	if !t.readable(req.Config, planned.Value) || t.Kind == google.Binding && (part.Role == provider.Any || part.Condition == provider.Any) {
		return nil, nil
	}
	var held iam.Grants
	live := g.policyForPlan(ctx, t, planned.Value, req.Meta)
	if live.err == nil {
		held = contents(live.policy)
	} else {
		// Google also refuses to show the policy of a project that is yet to be made.
		warnings = diag.Warnf(diag.Nowhere, "Cannot tell who would lose access", "This resource replaces grants on %s, whose policy could not be read: %s", t.target(planned.Value), live.err)
		held = t.declared(prior)
	}

	// A plugin plans all members as unknown if one is, so the configuration says more.
	wanted := t.declared(with(planned.Value, t.grantsAttribute(), attribute(req.Config, t.grantsAttribute())))
	certain := attribute(req.Config, t.grantsAttribute()).IsWhollyKnown()
	for _, grant := range held.Sorted() {
		switch {
		case !t.within(part, grant) || wanted[grant] || strings.HasPrefix(grant.Member, "deleted:"):
		case certain:
			evicts = append(evicts, describe(grant))
		case grant.Role == auditRole:
			evicts = append(evicts, describe(grant)+", unless the policy not yet known keeps it")
		default:
			evicts = append(evicts, describe(grant)+", unless it is among the members not yet known")
		}
	}
	return evicts, warnings
}
