package engine

import (
	"slices"

	"github.com/tenon-iac/tenon/internal/access/symbolic"
	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/lang"
)

// This file finds, in a survey, the instances that import blocks name.

// importTargets holds the addresses that are imported into each resource. A nil
// one could not be worked out, and so may be any instance.
type importTargets map[*resource][]*addr.Instance

// compileImports is builder.compileImports for a survey, which needs no IDs.
func (s *survey) compileImports(b *builder, m *module) {
	for _, child := range inOrder(m.calls) {
		s.compileImports(b, child.child)
	}
	for _, c := range m.config.Module.Imports {
		r := b.importTarget(m, c)
		if r == nil {
			continue
		}
		i := &importBlock{config: c, target: r}
		i.node = b.graph.add(m, "import to "+c.Block.String(), c.Range, i)
		compiler := &lang.Compiler{Dialect: symbolic.Dialect}
		i.repetition = symbolic.Repetition(compiler.Repetition(nil, c.ForEach, nil))
		i.repetition.Sequences = true
		compiler.Keys(c.To)
		s.link(b, i.node, compiler)
		r.node.deps = append(r.node.deps, i.node)
	}
}

func (s *survey) noteImports(c *cell, i *importBlock) {
	scope := c.scope()
	var targets []*addr.Instance
	for _, instance := range s.expand(c, i.repetition, scope).instances {
		targets = append(targets, importedInstance(c, i, scope.For(instance)))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.imports[i.target] = append(s.imports[i.target], targets...)
}

// importedInstance is nil if a key is not known.
func importedInstance(c *cell, i *importBlock, scope lang.Scope) *addr.Instance {
	traversal, known, diags := scope.Traversal(i.config.To)
	if !known || diags.HasErrors() {
		return nil
	}
	to, diags := addr.TargetOf(traversal)
	if diags.HasErrors() {
		return nil
	}
	to.Module = addr.ModuleOf(slices.Concat(c.in.addr.Steps(), to.Module.Steps()))
	if at := to.Instance(); isSpeltOut(at) {
		return &at
	}
	return nil
}

// isSpeltOut reports whether all the keys in an address are known.
func isSpeltOut(at addr.Instance) bool {
	return !at.Module.Open() && at.Key != addr.AnyKey && !symbolic.HasToken(at.String())
}

// isImported reports whether an import block may name an instance of a resource.
func (s *survey) isImported(r *resource, at addr.Instance) bool {
	s.mu.Lock()
	targets := s.imports[r]
	s.mu.Unlock()
	if len(targets) > 0 && !isSpeltOut(at) {
		return true
	}
	return slices.ContainsFunc(targets, func(to *addr.Instance) bool { return to == nil || *to == at })
}
