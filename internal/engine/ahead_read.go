package engine

import (
	"context"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/provider"
)

// earlyRead is the two calls that refresh one object. Each is made once, by whoever
// asks first; the other waits for its answer. A nil *earlyRead just makes the calls.
type earlyRead struct {
	through *providerInstance
	lane    *lane

	upgraded answer[provider.Object]
	current  answer[provider.Result]
}

// answer is what a call gave.
type answer[T any] struct {
	// turn is full while the call is being made or looked up.
	turn  chan struct{}
	given bool
	value T
	diags hcl.Diagnostics
}

func newEarlyRead(through *providerInstance, l *lane) *earlyRead {
	return &earlyRead{
		through: through, lane: l,
		upgraded: answer[provider.Object]{turn: make(chan struct{}, 1)},
		current:  answer[provider.Result]{turn: make(chan struct{}, 1)},
	}
}

// of makes the call, unless it has been answered. Unlike a sync.Once, it keeps nothing of a call that panics.
func (a *answer[T]) of(call func() (T, hcl.Diagnostics)) (T, hcl.Diagnostics) {
	a.turn <- struct{}{}
	defer func() { <-a.turn }()
	if !a.given {
		a.value, a.diags = call()
		a.given = true
	}
	return a.value, a.diags
}

func (r *earlyRead) upgrade(ctx context.Context, running provider.Provider, stored provider.Stored) (provider.Object, hcl.Diagnostics) {
	if r == nil {
		return running.Upgrade(ctx, stored)
	}
	return r.upgraded.of(func() (provider.Object, hcl.Diagnostics) { return running.Upgrade(ctx, stored) })
}

func (r *earlyRead) read(ctx context.Context, running provider.Provider, req provider.ReadRequest) (provider.Result, hcl.Diagnostics) {
	if r == nil {
		return running.Read(ctx, req)
	}
	return r.current.of(func() (provider.Result, hcl.Diagnostics) { return r.lane.read(ctx, running, req) })
}
