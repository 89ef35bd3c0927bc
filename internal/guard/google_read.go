package guard

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/catalog/google"
	"github.com/tenon-iac/tenon/internal/cloud/gcp/iam"
	"github.com/tenon-iac/tenon/internal/provider"
)

// The plugin reads a whole policy for each of its members and bindings, one at a time.
// Here the policy is read once. A resource that it holds letter for letter is as it was,
// but for the policy's etag. Any other goes to the plugin.
//
// That a read changes nothing else is not assumed of any version of the plugin. It must
// first have shown so for a witness: a resource of the same form, on the same policy.

// kin is the resources that differ only in which grants they declare.
type kin struct {
	mu sync.Mutex
	// witness is one of them that the provider has read, and changed nothing of but the etag.
	witness cty.Value
	tries   int
}

// mostTries is how many of a kin may fail to be its witness before the rest stop waiting for one.
const mostTries = 3

// Read refreshes a member or a binding from its policy, where that gives just what the provider would.
func (g *googleGuard) Read(ctx context.Context, req provider.ReadRequest) (provider.Result, hcl.Diagnostics) {
	t, ok := iamTypeOf(req.Type)
	if !ok || t.Kind != google.Member && t.Kind != google.Binding || g.written.Load() || text(req.Prior.Value, "etag") == "" {
		return g.Provider.Read(ctx, req)
	}
	k := g.kins.get(formOf(req), func() *kin { return new(kin) })
	k.mu.Lock()
	if k.witness.IsNull() && k.tries < mostTries {
		defer k.mu.Unlock()
		k.tries++
		result, diags := g.Provider.Read(ctx, req)
		if len(diags) == 0 && onlyEtagDiffers(req.Prior, result) {
			k.witness = result.Value
		}
		return result, diags
	}
	witness := k.witness
	k.mu.Unlock()
	if witness.IsNull() {
		return g.Provider.Read(ctx, req)
	}
	live := g.policyOnce(ctx, &g.refreshed, t, witness, req.Meta)
	etag := text(witness, "etag")
	// The witness also shows that this is the policy which its kin would read.
	if live.err != nil || text(live.target, "etag") != etag || !t.heldExactly(live.policy, witness) || !t.heldExactly(live.policy, req.Prior.Value) {
		return g.Provider.Read(ctx, req)
	}
	result := provider.Result{Object: req.Prior}
	result.Value = with(result.Value, "etag", cty.StringVal(etag))
	return result, nil
}

// formOf is the same for two requests if they differ only in their grants, and in what follows
// from those. Of a condition and an identity it keeps which parts are null, empty or set.
func formOf(req provider.ReadRequest) string {
	var form strings.Builder
	fmt.Fprintf(&form, "%s %q %#v", req.Type, req.Prior.Private, req.Meta)
	for name, v := range req.Prior.Value.Elements() {
		switch name.AsString() {
		case "id", "etag", "role", "member", "members":
		case "condition":
			fmt.Fprintf(&form, " %t %s", v.IsNull(), outline(block(req.Prior.Value, "condition")))
		default:
			fmt.Fprintf(&form, " %#v", v)
		}
	}
	return form.String() + outline(req.Prior.Identity)
}

// outline says of each attribute of an object whether it is null, and whether it has any text.
func outline(object cty.Value) string {
	if !present(object) {
		return "{}"
	}
	var parts []bool
	for _, v := range object.Elements() {
		parts = append(parts, v.IsNull(), asText(v) == "")
	}
	return fmt.Sprint(parts)
}

// onlyEtagDiffers reports whether a read gave an etag, and left all else as it was.
func onlyEtagDiffers(prior provider.Object, result provider.Result) bool {
	etag := text(result.Value, "etag")
	sameIdentity := prior.Identity.IsNull() == result.Identity.IsNull() && (prior.Identity.IsNull() || prior.Identity.RawEquals(result.Identity))
	return etag != "" && result.Deferred == "" && sameIdentity && bytes.Equal(prior.Private, result.Private) &&
		with(prior.Value, "etag", cty.StringVal(etag)).RawEquals(result.Value)
}

// heldExactly reports whether a policy has one binding with a value's role and condition,
// which holds its member in that spelling and no other, or just its members.
func (t iamType) heldExactly(p *iam.Policy, v cty.Value) bool {
	c := block(v, "condition")
	condition := iam.Condition{Title: text(c, "title"), Description: text(c, "description"), Expression: text(c, "expression")}
	role := text(v, "role")
	var held []string
	bindings := 0
	for _, b := range p.Bindings {
		if b.Role == role && b.Condition == condition {
			held = b.Members
			bindings++
		}
	}
	if bindings != 1 {
		return false
	}
	if t.Kind == google.Member {
		member := text(v, "member")
		respelt := func(other string) bool { return other != member && strings.EqualFold(other, member) }
		return slices.Contains(held, member) && !slices.ContainsFunc(held, respelt)
	}
	declared := map[string]bool{}
	for _, member := range elements(attribute(v, "members")) {
		declared[asText(member)] = true
	}
	return len(held) > 0 && slices.Equal(slices.Sorted(slices.Values(held)), slices.Sorted(maps.Keys(declared)))
}
