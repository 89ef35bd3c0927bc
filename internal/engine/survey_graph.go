package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/access/symbolic"
	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/config"
	"github.com/tenon-iac/tenon/internal/lang"
	"github.com/tenon-iac/tenon/internal/provider"
	"github.com/tenon-iac/tenon/internal/schema"
)

func noProviders(context.Context, addr.Provider) (provider.Provider, error) {
	return nil, errors.New("a survey starts no provider")
}

// standIn is the one output of a module that is not installed. It is named
// symbolic.Rest, which makes the module's value an open object.
type standIn struct{}

func (*standIn) evaluate(*cell) *batch { return nil }

// complete copies a tree of modules, with a stand-in for each that is not installed.
func (s *survey) complete(c, parent *config.Config) *config.Config {
	copied := *c
	copied.Parent, copied.Children = parent, map[string]*config.Config{}
	for name, call := range c.Module.Calls {
		if child := c.Children[name]; child != nil {
			copied.Children[name] = s.complete(child, &copied)
			continue
		}
		m := &config.Module{Variables: map[string]*config.Variable{}, Outputs: map[string]*config.Output{symbolic.Rest: {Name: symbolic.Rest}}}
		for argument := range call.Arguments {
			m.Variables[argument] = &config.Variable{Name: argument, Type: cty.DynamicPseudoType, Nullable: true}
		}
		copied.Children[name] = &config.Config{Path: c.Path.Child(name), Module: m, Parent: &copied, Call: call}
		s.standIns[copied.Children[name]] = true
	}
	return &copied
}

// build makes the graph of a survey: the usual nodes, with their expressions
// compiled for tokens and their bodies as written.
func (s *survey) build(ctx context.Context, e *Engine) (*graph, hcl.Diagnostics) {
	b := &builder{ctx: ctx, engine: e, graph: &graph{modules: map[addr.Module]*module{}}}
	g := b.graph
	g.root = b.declare(e.Config, nil, nil)
	for _, n := range g.nodes {
		s.implyProvider(b, n)
	}
	b.diags = nil // only that there are no providers
	for _, n := range g.nodes {
		s.compile(b, n)
		if s.options.Validate {
			s.resolveRest(b, n)
		}
	}
	if s.options.Imports {
		s.compileImports(b, g.root)
	}
	for _, m := range g.modules {
		if s.standIns[m.config] {
			// Which output needs which argument is not known, and all on all may be a cycle.
			m.call.whole.deps = append(m.call.whole.deps, m.outputs[symbolic.Rest].node)
		} else {
			m.joinCall()
		}
	}
	for rank, r := range g.resources {
		r.rank = int32(rank)
	}
	g.ephemeral = false // where such a value may go is for a plan to say
	return g, b.diags
}

// implyProvider declares the default provider that a node may use without a
// block for it, so that it is compiled like those that have one.
func (s *survey) implyProvider(b *builder, n *node) {
	switch block := n.block.(type) {
	case *resource:
		b.findProvider(n.module, providerKey{source: block.source})
	case *providerNode:
		if block.passed != nil {
			b.findProvider(n.module.parent, providerKey{source: n.module.parent.source(block.passed.Name)})
		}
	}
}

func (s *survey) compile(b *builder, n *node) {
	m, c := n.module, &lang.Compiler{Dialect: symbolic.Dialect}
	inCaller := func() {
		c, n.scope = m.call.compiler(), m.parent
		c.Dialect = symbolic.Dialect
	}
	switch block := n.block.(type) {
	case *local:
		block.expr = c.Expr(block.config.Expr)
	case *output:
		if block.expr = c.Expr(block.config.Expr); block.expr == nil {
			n.block = &standIn{}
		} else if block.config.Type != nil {
			block.expr = symbolic.As(block.expr, block.config.Type.Type)
		}
		s.dependsOn(b, n, block.config.DependsOn)
	case *variable:
		if m.call != nil && m.call.config.Arguments[block.config.Name] != nil {
			inCaller()
			block.argument = symbolic.As(c.Expr(m.call.config.Arguments[block.config.Name].Expr), block.config.Type)
		}
	case *validation:
		block.rules = compileConditions(c, block.variable.config.Validations)
		n.deps = append(n.deps, block.variable.node)
	case *call:
		block.repetition = symbolic.Repetition(c.Repetition(block.config.Count, block.config.ForEach, block.config.Enabled))
		s.dependsOn(b, n, block.config.DependsOn)
	case *providerNode:
		body := hcl.EmptyBody()
		if block.passed != nil {
			inCaller()
			block.from = b.useProvider(n, c, *block.passed)
		} else if block.config != nil {
			block.repetition, body = symbolic.Repetition(c.Repetition(nil, block.config.ForEach, nil)), block.config.Body
		}
		block.body, _ = c.AsWritten(body, nil, n.at)
	case *resource:
		r := block.config
		block.repetition = symbolic.Repetition(c.Repetition(r.Count, r.ForEach, r.Enabled))
		block.body, s.written[block] = c.AsWritten(r.Body, s.surveyor.Schema(schema.TypeRef{Provider: block.source, Mode: r.Mode, Type: r.Type}), r.Range)
		block.provider = b.useProvider(n, c, r.Provider)
		s.dependsOn(b, n, r.DependsOn)
	}
	s.link(b, n, c)
}

// link is builder.link, but drops the references to what is not declared, whose
// expressions then fail. A provider's function gives an unknown.
func (s *survey) link(b *builder, n *node, c *lang.Compiler) {
	for _, call := range c.Calls {
		if n.scope.config.Module.Requirements[call.Provider] == nil {
			s.divert(b, func() { b.linkFunction(n, call) })
		}
	}
	c.Calls, c.Refs = nil, s.resolvable(b, n, c.Refs)
	b.link(n, c)
}

// resolvable gives those of a node's references that name something, and notes what is wrong with any.
func (s *survey) resolvable(b *builder, n *node, refs []lang.Ref) (kept []lang.Ref) {
	for _, ref := range refs {
		if s.callsStandIn(n, ref) {
			ref.Output = ""
		}
		first := len(s.unresolved)
		s.divert(b, func() {
			resolved := ref
			if b.resolve(n, &resolved) != nil || ref.Kind == lang.RefPath || ref.Kind == lang.RefTerraform {
				kept = append(kept, ref)
				s.mention(n.scope, ref)
			}
		})
		if ref.Latent {
			s.unresolved = s.unresolved[:first]
		}
	}
	return kept
}

func (s *survey) callsStandIn(n *node, ref lang.Ref) bool {
	mc := n.scope.calls[ref.Name]
	return ref.Kind == lang.RefModule && mc != nil && s.standIns[mc.child.config]
}

// dependsOn is builder.dependsOn. Any output of a module that is not installed stands for all of it.
func (s *survey) dependsOn(b *builder, n *node, traversals []hcl.Traversal) {
	traversals = slices.Clone(traversals)
	for i, t := range traversals {
		if ref, diags := lang.ParseRef(t); diags == nil && s.callsStandIn(n, ref) {
			traversals[i] = t[:2]
		}
	}
	s.divert(b, func() { b.dependsOn(n, traversals) })
}

// divert moves what the builder reports during some work to the unresolved references.
func (s *survey) divert(b *builder, work func()) {
	before := len(b.diags)
	work()
	s.unresolved, b.diags = append(s.unresolved, b.diags[before:]...), b.diags[:before]
}
