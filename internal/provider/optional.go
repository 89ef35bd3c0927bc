package provider

import (
	"context"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/tenon-iac/tenon/internal/addr"
)

// Mover is a Provider that can take over an object of another type.
type Mover interface {
	Move(ctx context.Context, from addr.Provider, stored Stored, toType string) (Object, hcl.Diagnostics)
}

// Functions is a Provider that offers functions. They work before Configure.
type Functions interface {
	FunctionNames() []string
	Function(name string) (function.Function, bool)
}

// Opener is a Provider that has ephemeral resources.
type Opener interface {
	Open(ctx context.Context, req DataRequest) (Lease, hcl.Diagnostics)
	// Renew returns a new Private and RenewAt; the value stays as it was.
	Renew(ctx context.Context, typeName string, private []byte) (Lease, hcl.Diagnostics)
	Release(ctx context.Context, typeName string, private []byte) hcl.Diagnostics
}

// Actor is a Provider that has actions. Its Validate takes addr.Action as a mode.
type Actor interface {
	// ActionSchemas knows the types of mode addr.Action. It is nil if there are none.
	ActionSchemas() Schemas
	// PlanAction checks an invocation, whose configuration may be partly unknown.
	PlanAction(ctx context.Context, typeName string, config cty.Value) hcl.Diagnostics
	// Invoke runs an action to its end, and passes on what it says meanwhile.
	Invoke(ctx context.Context, typeName string, config cty.Value, progress func(string)) hcl.Diagnostics
}

// ActionSchemasOf is a provider's ActionSchemas, or nil if it is no Actor.
func ActionSchemasOf(p Provider) Schemas {
	if actor, ok := p.(Actor); ok {
		return actor.ActionSchemas()
	}
	return nil
}

// Lease is an open ephemeral resource.
type Lease struct {
	Result
	RenewAt time.Time // zero if it needs no renewal
}

// Explainer is a Provider that can say more than "no such name": that a type
// needs the plugin, or what an old argument is called today. An answer of ""
// means that it has nothing to add.
type Explainer interface {
	ExplainType(mode addr.Mode, typeName string) string
	// ExplainName is given the names of the nested blocks that lead to an
	// unknown argument or attribute, and then its own.
	ExplainName(mode addr.Mode, typeName string, path []string) string
}

// WideReader is a Provider whose cloud takes more reads at once than the default parallelism.
type WideReader interface {
	// ReadWidth is the most reads that may run at once.
	ReadWidth() int
	// Throttled reports whether a read failed because the cloud was asked too much.
	Throttled(diags hcl.Diagnostics) bool
}

// Identifier is a Provider whose IDs have several spellings, or mean the same in all
// of its configurations. NormalID is pure, and works before Configure.
type Identifier interface {
	// NormalID gives the form that all spellings of an id attribute share, or "" if it
	// cannot tell. A global ID names the same object whichever account asks.
	NormalID(id string) (normal string, global bool)
}

// Claimer is a Provider whose resources may declare the same grant as another
// resource does. Claims is pure, and works before Configure and on values that
// are partly unknown.
type Claimer interface {
	Claims(typeName string, value cty.Value) []Claim
}

// Any stands in a Claim for a part that is unknown, or for all values of a
// part that the resource owns outright (every member of a binding's role).
const Any = "*"

// Claim is a grant that a resource wants, in a normal form, so that equal
// grants are equal claims whichever resource type or provider declares them.
// A resource that owns a role or a policy also has a claim with Any.
type Claim struct {
	Policy    string
	Role      string
	Member    string
	Condition string

	// A policy may go by a name and by a number, which only its cloud can match.
	// Family is then what the two forms have in common, and Numbered says which
	// this is. The provider is given the claims of both, and finds out.
	Family   string
	Numbered bool
}

// Exact reports whether the claim names one grant.
func (c Claim) Exact() bool {
	return c.Policy != Any && c.Role != Any && c.Member != Any && c.Condition != Any
}

// MayAlias reports whether two claims may name one policy in its two forms.
func (c Claim) MayAlias(other Claim) bool {
	return c.Family != "" && c.Family == other.Family && c.Numbered != other.Numbered
}

// Overlaps reports whether two claims may be about the same grant.
func (c Claim) Overlaps(other Claim) bool {
	same := func(a, b string) bool { return a == b || a == Any || b == Any }
	return (same(c.Policy, other.Policy) || c.MayAlias(other)) && same(c.Role, other.Role) &&
		same(c.Member, other.Member) && same(c.Condition, other.Condition)
}
