package guard

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/cloud/gcp/iam"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/provider"
)

// readingGoogle reads the members and bindings of one policy. quirk is what else its version does in a read.
type readingGoogle struct {
	*fakeGoogle
	policy iam.Policy
	quirk  string
	reads  atomic.Int32
}

func (f *readingGoogle) Read(_ context.Context, req provider.ReadRequest) (result provider.Result, diags hcl.Diagnostics) {
	f.reads.Add(1)
	result.Object = req.Prior
	v := with(req.Prior.Value, "etag", str("live"))
	if hasAttribute(v, "policy_data") {
		if f.quirk == "refuses the policy" {
			return result, diag.Errorf(diag.Nowhere, "Error 403", "")
		}
		result.Value = with(v, "policy_data", str(f.policy.JSON()))
		return result, nil
	}
	switch f.quirk {
	case "warns":
		diags = diag.Warnf(diag.Nowhere, "Deprecated", "")
	case "adds an identity":
		result.Identity = cty.ObjectVal(attributes{"role": v.GetAttr("role")})
	case "keeps a note":
		result.Private = []byte("read")
	case "respells the project":
		v = with(v, "project", str("projects/shop"))
	}
	var held []string
	at := slices.IndexFunc(f.policy.Bindings, func(b iam.Binding) bool {
		return b.Role == text(v, "role") && b.Condition.Title == text(block(v, "condition"), "title") && b.Condition.Expression == text(block(v, "condition"), "expression")
	})
	if at >= 0 {
		held = f.policy.Bindings[at].Members
	}
	result.Value = cty.NullVal(v.Type())
	var members []cty.Value
	for _, member := range held {
		members = append(members, str(member))
		if strings.EqualFold(member, text(v, "member")) {
			result.Value = with(v, "member", str(member))
		}
	}
	if hasAttribute(v, "members") && members != nil {
		result.Value = with(v, "members", cty.SetVal(members))
	}
	return result, diags
}

func storedGrant(kind string, b iam.Binding) provider.ReadRequest {
	r := declare("google_project_iam_"+kind, onShop, b)
	return provider.ReadRequest{Type: r.typeName, Prior: provider.Object{Value: with(r.config, "etag", str("stale"))}}
}

// readAll reads through a fresh guard, all at once.
func readAll(f *readingGoogle, requests []provider.ReadRequest) []string {
	g := new(Run).Wrap(addr.Provider{Type: "google"}, f)
	answers := make([]string, len(requests))
	var group sync.WaitGroup
	for i, req := range requests {
		group.Go(func() { answers[i] = answerText(g.Read(context.Background(), req)) })
	}
	group.Wait()
	return answers
}

func answerText(r provider.Result, diags hcl.Diagnostics) string {
	return fmt.Sprintf("%#v %#v %q %v", r.Value, r.Identity, r.Private, diags)
}

func TestReadingAPolicyOnceMissesNoDrift(t *testing.T) {
	member := rapid.SampledFrom([]string{ann, bob, "user:ANN@example.com", "deleted:" + bob + "?uid=1", "allUsers"})
	binding := rapid.Custom(func(t *rapid.T) iam.Binding {
		return iam.Binding{
			Role:      rapid.SampledFrom([]string{viewer, viewer, "roles/editor"}).Draw(t, "role"),
			Condition: rapid.SampledFrom([]iam.Condition{{}, {}, {Title: "t", Expression: "a"}, {Title: "t", Expression: "b"}}).Draw(t, "condition"),
			Members:   rapid.SliceOfNDistinct(member, 1, 4, rapid.ID).Draw(t, "members"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		f := &readingGoogle{policy: iam.Policy{Bindings: rapid.SliceOfN(binding, 0, 5).Draw(t, "live")}}
		f.quirk = rapid.SampledFrom([]string{"", "", "", "", "refuses the policy", "warns", "adds an identity", "keeps a note", "respells the project"}).Draw(t, "quirk")
		var requests []provider.ReadRequest
		for _, b := range slices.Concat(f.policy.Bindings, rapid.SliceOfN(binding, 0, 5).Draw(t, "drifted")) {
			requests = append(requests, storedGrant("binding", b))
			for _, member := range b.Members {
				requests = append(requests, storedGrant("member", iam.Binding{Role: b.Role, Condition: b.Condition, Members: []string{member}}))
			}
		}
		for i, got := range readAll(f, requests) {
			if want := answerText(f.Read(t.Context(), requests[i])); got != want {
				t.Fatalf("the guard gives\n%s\nand the provider\n%s", got, want)
			}
		}
	})
}

func TestMembersOfOnePolicyCostTwoReads(t *testing.T) {
	for members, reads := range map[int]int32{1: 1, 2: 2, 50: 2} {
		b := iam.Binding{Role: viewer}
		var requests []provider.ReadRequest
		for i := range members {
			b.Members = append(b.Members, fmt.Sprintf("user:%d@example.com", i))
			requests = append(requests, storedGrant("member", iam.Binding{Role: viewer, Members: b.Members[i:]}))
		}
		f := &readingGoogle{policy: iam.Policy{Bindings: []iam.Binding{b}}}
		readAll(f, requests)
		if got := f.reads.Load(); got != reads {
			t.Errorf("%d members took %d reads, want %d", members, got, reads)
		}
	}
}

func TestAPolicyThatTheRefreshFailedToReadIsReadForThePlan(t *testing.T) {
	b := iam.Binding{Role: viewer, Members: []string{ann, bob}}
	f := &readingGoogle{policy: iam.Policy{Bindings: []iam.Binding{b}}, quirk: "refuses the policy"}
	g := &googleGuard{wrapped: wrapped{Provider: f}}
	var req provider.ReadRequest
	for i := range b.Members {
		req = storedGrant("member", iam.Binding{Role: viewer, Members: b.Members[i:]})
		if _, diags := g.Read(t.Context(), req); diags != nil {
			t.Fatal(diags)
		}
	}
	f.quirk = ""
	kind, _ := iamTypeOf(req.Type)
	if live := g.policyForPlan(t.Context(), kind, req.Prior.Value, req.Meta); live.err != nil || f.reads.Load() != 4 {
		t.Errorf("after %d reads: %v", f.reads.Load(), live.err)
	}
}

func TestThrottlingIsToldFromOtherErrors(t *testing.T) {
	for message, want := range map[string]bool{
		"unexpected status 429 (429 Too Many Requests) with response": true,
		"Failure responding to request: StatusCode=429":               true,
		"googleapi: Error 429: Quota exceeded":                        true,
		"googleapi: Error 403: Quota exceeded, rateLimitExceeded":     true,
		`retrieving "rg-429": unexpected status 403`:                  false,
	} {
		if got := (wrapped{}).Throttled(diag.Errorf(diag.Nowhere, "Cannot read", "%s", message)); got != want {
			t.Errorf("%s: got %t", message, got)
		}
	}
}
