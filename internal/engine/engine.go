// Package engine validates, plans and applies a configuration. It knows no
// cloud and prints nothing.
//
// A configuration becomes one static graph of blocks. A walk evaluates it as
// cells, each one block in one module instance, computed once. The walk's phase
// decides what a cell does, and keeps the results.
// docs/architecture.md gives the reasons.
package engine

import (
	"context"
	"iter"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/config"
	"github.com/tenon-iac/tenon/internal/provider"
	"github.com/tenon-iac/tenon/internal/schema"
	"github.com/tenon-iac/tenon/internal/state"
)

// DefaultParallelism is how many provider calls run at once, unless the user says otherwise.
const DefaultParallelism = 10

// Engine works on one configuration. Its methods are called one at a time.
type Engine struct {
	Config    *config.Config
	Providers provider.Factory
	Observe   Observer // may be nil
	// Parallelism is how many provider calls run at once. With 0 it is DefaultParallelism, and more for the reads of a provider.WideReader.
	Parallelism int
	Workspace   string
	// Environ is the environment of provisioners and functions.
	Environ []string

	// Unconfigured, if set, gives the instance of a provider that answers for its
	// schemas, validation and functions. The engine neither configures nor closes it.
	Unconfigured provider.Factory
	// StandIn, if set, may have something else serve an object in place of its provider.
	StandIn provider.StandIn
	// OverrideModule may be nil.
	OverrideModule ModuleOverride
	// Spared holds the objects that a plan forgets where it would delete them. It may be nil.
	Spared map[addr.Object]bool
	// ReadInOrder has each object read only when the walk reaches it. Tests compare the two ways.
	ReadInOrder bool
	// Inspect, if set, is given the values of each plan and apply when it ends.
	Inspect func(*Values)

	mu      sync.Mutex
	running map[addr.Provider]*shared

	graph      *graph
	graphDiags hcl.Diagnostics
	carried    carried
}

// build returns the graph. Its warnings are reported once, its errors every time.
func (e *Engine) build(ctx context.Context) (*graph, hcl.Diagnostics) {
	if e.graph == nil {
		e.graph, e.graphDiags = buildGraph(ctx, e)
	} else if !e.graphDiags.HasErrors() {
		return e.graph, nil
	}
	return e.graph, tidy(e.graphDiags)
}

// Graph gives the nearest resource blocks that each resource block depends on.
func (e *Engine) Graph(ctx context.Context) (map[addr.Block][]addr.Block, hcl.Diagnostics) {
	g, diags := e.build(ctx)
	if diags.HasErrors() {
		return nil, diags
	}
	edges := make(map[addr.Block][]addr.Block, len(g.resources))
	for _, r := range g.resources {
		edges[r.addr] = g.nearest(r)
	}
	return edges, diags
}

// Schemas gathers the schemas that the configuration, if there is one, and the
// state use. It leaves out the types that their providers do not have.
func (e *Engine) Schemas(ctx context.Context, s *state.State) (schema.Set, hcl.Diagnostics) {
	set := schema.Set{Providers: map[addr.Provider]*schema.Block{}, Types: map[schema.TypeRef]*schema.Resource{}}
	var diags hcl.Diagnostics
	seen := map[schema.TypeRef]bool{}
	add := func(ref schema.TypeRef) {
		if seen[ref] {
			return
		}
		seen[ref] = true
		p, more := e.shared(ctx, e.sameProvider(ref.Provider))
		if diags = append(diags, more...); p == nil {
			return
		}
		set.Providers[ref.Provider] = p.Schemas().Config()
		if found := p.Schemas().Type(ref.Mode, ref.Type); found != nil {
			set.Types[ref] = found
		}
	}
	for c := range e.modules() {
		for _, p := range c.Module.Providers {
			add(schema.TypeRef{Provider: c.Module.Requirements[p.Name].Source})
		}
		for _, r := range c.Module.Resources {
			add(schema.TypeRef{Provider: c.Module.Requirements[r.Provider.Name].Source, Mode: r.Mode, Type: r.Type})
		}
	}
	if s != nil {
		for at, object := range s.Objects {
			add(schema.TypeRef{Provider: object.Provider.Provider, Mode: at.Mode, Type: at.Type})
		}
	}
	return set, tidy(diags)
}

// modules lists the configuration's modules, if there is a configuration.
func (e *Engine) modules() iter.Seq[*config.Config] {
	if e.Config == nil {
		return slices.Values([]*config.Config(nil))
	}
	return e.Config.All()
}
