package project

import (
	"context"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/encryption"
	"github.com/tenon-iac/tenon/internal/provider"
	"github.com/tenon-iac/tenon/internal/schema"
	"github.com/tenon-iac/tenon/internal/state"
)

// This file answers questions about a project that need its providers' schemas,
// and no cloud.

// Validate checks the configuration for any values of its variables.
func (p *Project) Validate(ctx context.Context) hcl.Diagnostics {
	r, diags := p.openConfiguration(ctx)
	if diags.HasErrors() {
		return diags
	}
	diags = append(diags, encryption.Check(r.config.Module.Encryption, p.env)...)
	diags = append(diags, r.engine.Validate(ctx)...)
	return slices.Concat(diags, r.interruption(diags), r.Close())
}

// Graph gives, for each resource block, those that it waits for.
func (p *Project) Graph(ctx context.Context) (map[addr.Block][]addr.Block, hcl.Diagnostics) {
	r, diags := p.openConfiguration(ctx)
	if diags.HasErrors() {
		return nil, diags
	}
	graph, more := r.engine.Graph(ctx)
	return graph, slices.Concat(diags, more, r.Close())
}

// SchemasFor gives the schemas of a state's objects. It needs no configuration,
// so that a broken one does not keep anyone from looking at the state.
func (p *Project) SchemasFor(ctx context.Context, s *state.State) (schema.Set, hcl.Diagnostics) {
	r := p.newRun(ctx, Request{})
	r.held = s
	_, diags := r.open(r.startEngine)
	if diags.HasErrors() {
		return schema.Set{}, diags
	}
	set, more := r.engine.Schemas(ctx, s)
	return set, slices.Concat(diags, more, r.Close())
}

// WithProviders runs use on the providers of the configuration and the state,
// which are started but not configured.
func (p *Project) WithProviders(ctx context.Context, use func(map[addr.Provider]provider.Provider) hcl.Diagnostics) (diags hcl.Diagnostics) {
	r := p.newRun(ctx, Request{MayBeEmpty: true, ReadOnly: true})
	_, diags = r.open(r.loadTree, r.openSession, r.startProviders)
	if diags.HasErrors() {
		return diags
	}
	defer func() { diags = append(diags, r.Close()...) }()
	all := map[addr.Provider]provider.Provider{}
	for _, source := range r.providersUsed() {
		started, err := r.providers.start(ctx, source)
		if err != nil {
			return append(diags, diag.FromError("Cannot start the provider "+source.Short(), err)...)
		}
		defer started.Close()
		all[source] = started
	}
	return append(diags, use(all)...)
}

// providersUsed lists the providers of the configuration and the state, in order.
func (r *Run) providersUsed() []addr.Provider {
	used := providersIn(r.session.State())
	for node := range r.config.All() {
		for _, r := range node.Module.Requirements {
			used = append(used, r.Source)
		}
	}
	slices.SortFunc(used, compareProviders)
	return slices.Compact(used)
}
