package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/config"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/lang"
	"github.com/tenon-iac/tenon/internal/lang/funcs"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/state"
)

// importBlock is an import block. Its resource waits for it.
type importBlock struct {
	node       *node
	config     *config.Import
	repetition lang.Repetition
	target     *resource
	// name is the id argument, or the identity.
	name *lang.Expr
}

type importRequest struct {
	by plan.Import
	at hcl.Range
}

func (b *builder) compileImports(m *module) {
	for _, child := range inOrder(m.calls) {
		b.compileImports(child.child)
	}
	for _, c := range m.config.Module.Imports {
		r := b.importTarget(m, c)
		if r == nil {
			b.report(noImportTarget(c.Range, c.Block.String()))
			continue
		}
		i := &importBlock{config: c, target: r}
		i.node = b.graph.add(m, "import to "+c.Block.String(), c.Range, i)
		var compiler lang.Compiler
		i.repetition = compiler.Repetition(nil, c.ForEach, nil)
		i.repetition.Sequences = true
		i.name = compiler.Expr(cmp.Or(c.ID, c.Identity))
		compiler.Keys(c.To)
		b.link(i.node, &compiler)
		r.node.deps = append(r.node.deps, i.node)
	}
}

// importTarget is the resource that a module's import block names, or nil.
func (b *builder) importTarget(m *module, c *config.Import) *resource {
	return b.graph.resource(m.absolute(addr.Target{Module: addr.ModuleInstance(c.Block.Module), Local: c.Block.Local}).Instance().Block())
}

func noImportTarget(at hcl.Range, target string) hcl.Diagnostics {
	return diag.Errorf(at, "Configuration for import target does not exist",
		"The configuration has no instance %s to import into. Declare it, or correct the address. For an import block, \"tenon plan -generate-config-out=FILE\" can write the declaration.", target)
}

// evaluate does nothing, since only a plan imports.
func (i *importBlock) evaluate(*cell) *batch { return nil }

// eachRequest evaluates the block's instances. It gives each one's scope, its
// target or nil if that is unknown, and the ID or identity.
func (i *importBlock) eachRequest(c *cell, found func(scope lang.Scope, to *addr.Instance, name cty.Value)) {
	shared := c.scope()
	x := c.expand(i.repetition, shared)
	if x == nil {
		return
	}
	for _, instance := range x.instances {
		if !x.known {
			instance = i.repetition.Unknown()
		}
		scope := shared.For(instance)
		traversal, known, diags := scope.Traversal(i.config.To)
		name, more := i.evaluateName(scope)
		if !c.ok(append(diags, more...)) {
			continue
		}
		if !known {
			found(scope, nil, name)
		} else if to, diags := addr.TargetOf(traversal); c.ok(diags) {
			to.Module = addr.ModuleOf(slices.Concat(c.in.addr.Steps(), to.Module.Steps()))
			found(scope, new(to.Instance()), name)
		}
	}
}

// requestImports notes what an import block asks for, or defers it.
func (p *planner) requestImports(c *cell, i *importBlock) {
	i.eachRequest(c, func(scope lang.Scope, to *addr.Instance, name cty.Value) {
		switch {
		case c.in.addr.Open(): // the module's own round will come back to it
		case to != nil && p.walk.state.Objects[to.Current()] != nil:
		case to != nil && name.IsWhollyKnown():
			c.ok(p.addImport(*to, &importRequest{by: i.importBy(name), at: i.config.Range}))
		case c.unsettled():
			p.deferFor(c, plan.UnknownImport, i.config.Range, c.node.refs)
		default:
			c.ok(i.invalid(scope, "This or the address is unknown, and no change in this plan would make it known."))
		}
	})
}

// importBy makes a request of the known ID or identity.
func (i *importBlock) importBy(name cty.Value) plan.Import {
	if i.config.ID != nil {
		return plan.Import{ID: name.AsString()}
	}
	return plan.Import{Identity: name}
}

func (i *importBlock) invalid(scope lang.Scope, detail string, args ...any) hcl.Diagnostics {
	if i.config.ID != nil {
		return i.name.Errorf(scope, "Invalid import id argument", detail, args...)
	}
	return i.name.Errorf(scope, "Invalid import identity argument", detail, args...)
}

// evaluateName gives the ID as a string, or the identity as an object of its schema.
func (i *importBlock) evaluateName(scope lang.Scope) (cty.Value, hcl.Diagnostics) {
	name, diags := i.name.Value(scope)
	switch {
	case diags.HasErrors():
		return name, diags
	case name.IsNull() || name.ContainsMarked():
		return name, i.invalid(scope, "The plan shows what names the object, so that cannot be null, sensitive or ephemeral.")
	case i.config.Identity != nil:
		return i.identity(scope, name)
	}
	id, err := funcs.Convert(name, cty.String)
	if err != nil || id.RawEquals(cty.StringVal("")) {
		return name, i.invalid(scope, "The ID must be a string that is not empty.")
	}
	return id, diags
}

// identity converts a value to the target's identity, with null for what it may leave out.
func (i *importBlock) identity(scope lang.Scope, given cty.Value) (cty.Value, hcl.Diagnostics) {
	block, resourceType := i.target.schema.Identity, i.target.addr.Type
	if block == nil {
		return given, i.invalid(scope, "Its provider has no identity for %s. Use id; the provider's documentation gives its form.", resourceType)
	}
	types := block.ImpliedType().AttributeTypes()
	names := slices.Sorted(maps.Keys(types))
	identity, err := funcs.Convert(given, cty.ObjectWithOptionalAttrs(types, names))
	if err != nil {
		return given, i.invalid(scope, "The identity of %s is an object with the attributes %q: %s.", resourceType, names, err)
	}
	if !given.IsKnown() {
		return given, nil
	}
	var diags hcl.Diagnostics
	for _, name := range names {
		if block.Attributes[name].Required && identity.GetAttr(name).IsNull() {
			diags = append(diags, i.invalid(scope, "The identity of %s needs a value for %q.", resourceType, name)...)
		}
	}
	// Terraform passes over these, but a misspelt name may import the wrong object.
	for key := range given.Elements() {
		if name := key.AsString(); block.Attributes[name] == nil {
			diags = append(diags, diag.Warnf(i.name.Range(), "Unknown attribute in import identity",
				"The identity of %s has no attribute %q, so it has no effect.%s", resourceType, name, diag.Suggest(name, slices.Values(names)))...)
		}
	}
	return identity, diags
}

func (p *planner) addImport(to addr.Instance, request *importRequest) hcl.Diagnostics {
	p.mu.Lock()
	defer p.mu.Unlock()
	if other := p.imports[to]; other != nil {
		return diag.Errorf(request.at, "Duplicate import configuration", "%s is also imported at %s. An instance can have only one object.", to, other.at)
	}
	p.imports[to] = request
	return nil
}

// importIfAsked imports the instance's object, if an import block names it.
func (v planVisit) importIfAsked(absent existing) (existing, bool) {
	p := v.planner
	p.mu.Lock()
	request := p.imports[v.addr.Instance]
	p.mu.Unlock()
	if request == nil || v.provider.unknown {
		return absent, true
	}
	return v.mustFetch(request.by, request.at)
}

func (s *subject) mustFetch(by plan.Import, at hcl.Range) (existing, bool) {
	name, described := cty.ObjectVal(map[string]cty.Value{"id": cty.StringVal(by.ID)}), "ID "+strconv.Quote(by.ID)
	if !by.Identity.IsNull() {
		text, _ := ctyjson.Marshal(by.Identity, by.Identity.Type()) // it is known, and has no marks
		name, described = by.Identity, "identity "+string(text)
	}
	end := s.watch(Importing, name)
	found, ok := s.fetch(by)
	if ok && found.imported == nil && s.asked == "" {
		ok = s.ok(diag.Errorf(at, "Cannot import non-existent remote object",
			"The provider found no object with the %s for %s. Check that, and the provider's project, subscription or region.", described, s.addr))
	}
	end(ok, found.marked)
	return found, ok
}

// checkImports refuses an import into an instance that turned out not to exist.
func (p *planner) checkImports() {
	for to, request := range p.imports {
		if s := p.walk.standing(to); s.reason != "" && s.guessed == nil {
			p.walk.report(noImportTarget(request.at, to.String()))
		}
	}
}

// Import returns the state with an existing object added to it.
func (e *Engine) Import(ctx context.Context, s *state.State, options plan.Options, to addr.Instance, id string) (*state.State, hcl.Diagnostics) {
	g, diags := e.build(ctx)
	r := g.resource(to.Block())
	switch {
	case diags.HasErrors():
		return nil, diags
	case r == nil || to.Mode != addr.Managed:
		return nil, append(diags, noImportTarget(diag.Nowhere, to.String())...)
	case s.Objects[to.Current()] != nil:
		return nil, append(diags, diag.Errorf(diag.Nowhere, "Resource already managed", "%s has an object in state already. Remove it with \"tenon state rm\" first.", to)...)
	}
	w, more := e.walkToImport(ctx, g, s, options, r.node)
	if w == nil {
		return nil, append(diags, more...)
	}
	v := r.visitToImport(w, to)
	if v != nil {
		v.fetchNow(plan.Import{ID: id}, diag.Nowhere)
	}
	if diags = append(diags, w.end()...); diags.HasErrors() {
		return nil, diags
	}
	imported := s.Clone()
	imported.Objects[to.Current()] = v.record
	return imported, diags
}

// walkToImport evaluates what some resources depend on. The caller must end the walk, which is nil after an error.
func (e *Engine) walkToImport(ctx context.Context, g *graph, s *state.State, options plan.Options, resources ...*node) (*walk, hcl.Diagnostics) {
	// Like a destroy, an import needs only what its provider is configured from.
	options.Mode, options.SkipRefresh = plan.Destroy, true
	p := &planner{result: plan.Plan{Options: options, Round: 1}, holds: newHolds()}
	if diags := p.prepare(ctx, e, g, s, nil); diags.HasErrors() {
		return nil, diags
	}
	w := p.walk
	w.only = g.selection(options, resources)
	w.begin(false)
	w.work()
	return w, nil
}

// visitToImport prepares the work on an instance, after walkToImport. It gives nil after an error.
func (r *resource) visitToImport(w *walk, to addr.Instance) *visit {
	if w.diags.HasErrors() {
		return nil
	}
	in, _ := w.findInstance(to.Module)
	if in == nil || w.standing(to).reason != "" {
		w.report(noImportTarget(r.config.Range, to.String()))
		return nil
	}
	c, instance := in.cell(r.node), lang.Instance{Key: to.Key}
	if i, ok := c.expansion.find(to.Key); ok {
		instance = c.expansion.instances[i]
	}
	v := r.visit(c, c.scope(), instance)
	var diags hcl.Diagnostics
	if v.provider, diags = r.provider.pick(in, v.scope); !v.ok(diags) {
		return nil
	}
	return v
}

// fetchNow is mustFetch for a caller that has no later round. After an error the visit has no record.
func (v *visit) fetchNow(by plan.Import, at hcl.Range) existing {
	found, ok := v.mustFetch(by, at)
	if ok && v.record == nil {
		v.ok(diag.Errorf(at, "Provider deferred the import", "%s cannot be imported yet (%s).", v.addr, v.asked))
	}
	return found
}
