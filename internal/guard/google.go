package guard

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/provider"
)

// googleGuard guards a provider of google or google-beta types. An instance serves one
// walk of the engine, so what it has read is never older than that.
type googleGuard struct {
	wrapped
	run *Run

	policies memo[string, livePolicy] // for plans only
	// refreshed is apart from policies, so that a shortcut's failure to read one is not a plan's.
	refreshed memo[string, livePolicy]
	kins      memo[string, *kin]         // by formOf
	data      memo[dataQuery, dataReply] // the provider's defaults, and the two names of projects and accounts
	// written is set once it has changed a policy, after which no read goes by what it has seen.
	written atomic.Bool
}

var _ provider.Claimer = (*googleGuard)(nil)

// Claims implements provider.Claimer.
func (g *googleGuard) Claims(typeName string, value cty.Value) []provider.Claim {
	t, ok := iamTypeOf(typeName)
	if !ok || value.IsNull() {
		return nil
	}
	return t.claims(value)
}

// Plan completes the target of a new IAM resource, and says whom a binding or a
// policy would take a role from.
func (g *googleGuard) Plan(ctx context.Context, req provider.PlanRequest) (provider.Planned, hcl.Diagnostics) {
	planned, diags := g.Provider.Plan(ctx, req)
	t, ok := iamTypeOf(req.Type)
	if !ok || diags.HasErrors() || planned.Deferred != "" || !present(planned.Value) {
		return planned, diags
	}
	if req.Prior.Value.IsNull() {
		planned.Value = g.withDefaults(ctx, t, req, planned.Value)
	}
	if t.ownsMany() {
		var warnings hcl.Diagnostics
		planned.Overwrites = req.Prior.Value.IsNull()
		planned.Evicts, warnings = g.evictions(ctx, t, req, planned)
		diags = diags.Extend(warnings)
	}
	return planned, diags
}

// Apply makes a change to an IAM resource without revoking what req.Keep claims.
func (g *googleGuard) Apply(ctx context.Context, req provider.ApplyRequest) (provider.Result, hcl.Diagnostics) {
	t, ok := iamTypeOf(req.Type)
	if !ok {
		return g.Provider.Apply(ctx, req)
	}
	g.written.Store(true)
	return g.applyKeeping(ctx, t, req)
}

// dataQuery is a data source with one argument, or with none.
type dataQuery struct{ typeName, argument, value string }

type dataReply struct {
	value cty.Value
	err   error
}

// readData reads a data source of the wrapped provider, once.
func (g *googleGuard) readData(ctx context.Context, q dataQuery) (cty.Value, error) {
	reply := g.data.get(q, func() dataReply {
		schema := g.Schemas().Type(addr.Data, q.typeName)
		if schema == nil {
			return dataReply{err: fmt.Errorf("the provider has no data source %s", q.typeName)}
		}
		config := with(schema.Block.EmptyValue(), q.argument, cty.StringVal(q.value))
		result, diags := g.ReadData(ctx, provider.DataRequest{Type: q.typeName, Config: config})
		return dataReply{result.Value, firstError(diags)}
	})
	return reply.value, reply.err
}

// firstError gives the words of the first error, or nil if there is none.
func firstError(diags hcl.Diagnostics) error {
	for _, d := range diags {
		if d.Severity == hcl.DiagError {
			return errors.New(strings.TrimSuffix(d.Summary+": "+d.Detail, ": "))
		}
	}
	return nil
}

// memo computes the value of each key once, however many ask at the same time.
type memo[K comparable, V any] struct{ entries sync.Map }

func (m *memo[K, V]) get(key K, compute func() V) V {
	entry, _ := m.entries.LoadOrStore(key, sync.OnceValue(compute))
	return entry.(func() V)()
}
