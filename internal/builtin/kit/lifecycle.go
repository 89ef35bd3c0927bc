package kit

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/provider"
)

func (t *bound[C]) null() cty.Value { return cty.NullVal(t.schema.Block.ImpliedType()) }

// subject takes the zero Value for null.
func (t *bound[C]) subject(value, prior, config, meta cty.Value) Subject {
	orNull := func(v cty.Value) Values {
		if v == cty.NilVal {
			return Values{t.null()}
		}
		return Values{v}
	}
	return Subject{Values: orNull(value), Prior: orNull(prior), Config: orNull(config), Meta: Values{meta}, TypeName: t.name, nodes: t.nodes}
}

func (t *bound[C]) op(value, prior, config, meta cty.Value) *Op {
	return &Op{Subject: t.subject(value, prior, config, meta), Progress: func(string) {}}
}

func result(value cty.Value, private []byte) provider.Result {
	return provider.Result{Object: provider.Object{Value: value, Private: private}, Legacy: true}
}

// Plan implements provider.Provider.
func (p *Provider[C]) Plan(ctx context.Context, req provider.PlanRequest) (provider.Planned, hcl.Diagnostics) {
	t, client, diags := p.ready(addr.Managed, req.Type)
	if diags.HasErrors() {
		return provider.Planned{}, diags
	}
	plan := &Plan{Subject: t.subject(req.Prior.Value, req.Prior.Value, req.Config, req.Meta)}
	// Private data is all that the plan of a replacement is given of the old object.
	plan.Replacing = plan.IsNew() && len(req.Prior.Private) > 0
	var err error
	if plan.Config.Raw.IsNull() {
		err = t.planDelete(ctx, client, plan)
	} else {
		err = t.planWrite(ctx, client, plan, &planner{provider: p.def.Name, typeName: t.name, state: plan.Prior})
	}
	planned := provider.Planned{Result: result(plan.Raw, req.Prior.Private), RequiresReplace: plan.replace}
	return planned, plan.diags.Extend(diag.FromError("Cannot plan "+t.name, err))
}

func (t *bound[C]) planDelete(ctx context.Context, client C, plan *Plan) error {
	err := t.protect(plan.Prior)
	if err == nil && t.PlanDelete != nil && !plan.IsNew() {
		err = t.Timeouts.within(ctx, "read", plan.Values, func(ctx context.Context) error { return t.PlanDelete(ctx, client, plan) })
	}
	plan.Raw = t.null()
	return err
}

func (t *bound[C]) protect(prior Values) error {
	if t.Protect == nil || prior.Raw.IsNull() {
		return nil
	}
	return t.Protect(prior)
}

func (t *bound[C]) planWrite(ctx context.Context, client C, plan *Plan, fields *planner) error {
	prior, config := plan.Prior.Raw, plan.Config.Raw
	plan.Raw = fields.object(t.nodes, prior, config, nil)
	if plan.diags = fields.diags; plan.diags.HasErrors() {
		return nil
	}
	if t.Plan != nil {
		if err := t.Timeouts.within(ctx, "read", plan.Values, func(ctx context.Context) error { return t.Plan(ctx, client, plan) }); err != nil {
			return err
		}
	}
	if plan.IsNew() {
		return nil
	}
	// As with the plugins, new timeouts wait for a change to something else.
	if !slices.ContainsFunc(t.nodes, func(n *node) bool { return n.name != timeoutsBlock && plan.Changed(n.name) }) {
		plan.Raw = prior
		return fields.refuseLeftovers()
	}
	plan.replace = append(plan.replace, replacements(t.nodes, prior, plan.Raw, nil)...)
	plan.Raw = follow(t.nodes, prior, config, plan.Raw)
	if len(plan.replace) > 0 {
		return t.protect(plan.Prior) // the new object has no leftovers
	}
	return fields.refuseLeftovers()
}

// read runs the Read hook and reads the fields. Null means that the object is gone.
func (t *bound[C]) read(ctx context.Context, client C, op *Op) (cty.Value, error) {
	doc := op.Answer
	err := t.Timeouts.within(ctx, "read", op.Values, func(ctx context.Context) (err error) {
		if doc == nil {
			doc, err = t.Read(ctx, client, op)
		}
		return err
	})
	if err != nil || doc == nil {
		return t.null(), err
	}
	value, err := readObject(t.nodes, doc, op.Raw)
	if err != nil {
		return t.null(), errors.Join(errors.New("the API's answer has an unexpected form"), err)
	}
	return value, nil
}

// Read implements provider.Provider.
func (p *Provider[C]) Read(ctx context.Context, req provider.ReadRequest) (provider.Result, hcl.Diagnostics) {
	t, client, diags := p.ready(addr.Managed, req.Type)
	if diags.HasErrors() {
		return provider.Result{}, diags
	}
	op := t.op(req.Prior.Value, req.Prior.Value, cty.NilVal, req.Meta)
	value, err := t.read(ctx, client, op)
	if err == nil && value.IsNull() {
		err = checkGone(req.Prior.Private, op.ID())
	}
	kept := result(req.Prior.Value, req.Prior.Private)
	if err == nil {
		kept = result(value, withUnseen(req.Prior.Private, time.Time{}))
	}
	return kept, op.diags.Extend(diag.FromError("Cannot read "+t.name, err))
}

// ReadData implements provider.Provider.
func (p *Provider[C]) ReadData(ctx context.Context, req provider.DataRequest) (provider.Result, hcl.Diagnostics) {
	t, client, diags := p.ready(addr.Data, req.Type)
	if diags.HasErrors() {
		return provider.Result{}, diags
	}
	fields := planner{provider: p.def.Name, typeName: "data." + t.name}
	op := t.op(fields.object(t.nodes, t.null(), req.Config, nil), cty.NilVal, req.Config, req.Meta)
	if fields.diags.HasErrors() {
		return provider.Result{}, fields.diags
	}
	value, err := t.read(ctx, client, op)
	if err == nil && value.IsNull() {
		err = errors.New("no such object exists; check the arguments that name it")
	}
	return result(value, nil), op.diags.Extend(diag.FromError("Cannot read data."+t.name, err))
}

// Import implements provider.Provider.
func (p *Provider[C]) Import(ctx context.Context, req provider.ImportRequest) (provider.Result, hcl.Diagnostics) {
	t, client, diags := p.ready(addr.Managed, req.Type)
	if diags.HasErrors() {
		return provider.Result{}, diags
	}
	if req.ID == "" {
		return provider.Result{}, diag.Errorf(diag.Nowhere, "Import needs an ID",
			"The built-in %s provider does not import by identity. Give the id, or run with -providers=plugin.", p.def.Name)
	}
	op := t.op(t.schema.Block.EmptyValue(), cty.NilVal, cty.NilVal, cty.NilVal)
	err := t.Timeouts.within(ctx, "read", op.Values, func(ctx context.Context) error { return t.Import(ctx, client, op, req.ID) })
	imported := result(op.Raw, t.Timeouts.private(nil, t.schema.Version, op.Values))
	if err == nil && req.Interrupted && t.Await != nil {
		ctx, cancel := context.WithTimeout(ctx, t.Timeouts.limits(op.Values)["read"])
		defer cancel()
		imported.Failed, err = t.Await(ctx, client, op)
	}
	return imported, op.diags.Extend(diag.FromError("Cannot import "+t.name, err))
}

// Apply implements provider.Provider.
func (p *Provider[C]) Apply(ctx context.Context, req provider.ApplyRequest) (provider.Result, hcl.Diagnostics) {
	t, client, diags := p.ready(addr.Managed, req.Type)
	if diags.HasErrors() {
		return provider.Result{}, diags
	}
	op := t.op(req.Planned.Value, req.Prior, req.Config, req.Meta)
	op.creating, op.Progress = req.Creating, req.Progress
	verb, apply := "update", t.update
	if op.Raw.IsNull() {
		verb, apply = "delete", t.delete
		if tooNew := checkGone(req.Planned.Private, op.Prior.String("id")); tooNew != nil {
			apply = t.deleteOnceSeen(tooNew)
		}
	} else if op.IsNew() {
		verb, apply = "create", t.create
	}
	value, err := apply(ctx, client, op)
	private := t.Timeouts.private(req.Planned.Private, t.schema.Version, op.Values)
	switch {
	case op.unseen:
		private = withUnseen(private, time.Now())
	case err == nil:
		private = withUnseen(private, time.Time{})
	}
	return result(value, private), op.diags.Extend(diag.FromError("Cannot "+verb+" "+t.name, err))
}

func (t *bound[C]) create(ctx context.Context, client C, op *Op) (cty.Value, error) {
	err := t.Timeouts.within(ctx, "create", op.Values, func(ctx context.Context) error { return t.Create(ctx, client, op) })
	if err != nil && !op.created {
		return t.null(), err
	}
	op.failed = err != nil
	value, readErr := t.readBack(ctx, client, op)
	if err == nil {
		err = readErr
	}
	// A create that failed for another reason may well have left nothing behind.
	op.unseen = readErr != nil && (!op.failed || errors.Is(err, ErrUnseen))
	return value, err
}

// readBack reads an object that was just written. If it cannot, it returns
// what the plan knew, so that the object is not lost.
func (t *bound[C]) readBack(ctx context.Context, client C, op *Op) (cty.Value, error) {
	value, err := t.read(ctx, client, op)
	if err == nil && value.IsNull() {
		err = ErrUnseen
	}
	if err != nil {
		return withBlocks(t.nodes, cty.UnknownAsNull(op.Raw)), err
	}
	return value, nil
}

// update leaves the prior state after a failure, so that the next plan tries
// again what no refresh could show, such as a password.
func (t *bound[C]) update(ctx context.Context, client C, op *Op) (cty.Value, error) {
	if id := op.Prior.Get("id"); !op.Known("id") {
		op.Set("id", id)
	}
	if t.Update != nil {
		if err := t.Timeouts.within(ctx, "update", op.Values, func(ctx context.Context) error { return t.Update(ctx, client, op) }); err != nil {
			return op.Prior.Raw, err
		}
	}
	return t.readBack(ctx, client, op)
}

func (t *bound[C]) delete(ctx context.Context, client C, op *Op) (cty.Value, error) {
	op.Values = op.Prior
	err := t.protect(op.Prior)
	if err == nil {
		err = t.Timeouts.within(ctx, "delete", op.Values, func(ctx context.Context) error { return t.Delete(ctx, client, op) })
	}
	if err != nil {
		return op.Prior.Raw, err
	}
	return t.null(), nil
}

// deleteOnceSeen deletes an object that no read has shown yet, or fails with
// tooNew while none does: the API's "not found" would pass for success.
func (t *bound[C]) deleteOnceSeen(tooNew error) func(context.Context, C, *Op) (cty.Value, error) {
	return func(ctx context.Context, client C, op *Op) (cty.Value, error) {
		op.Values = op.Prior
		if value, err := t.read(ctx, client, op); value.IsNull() {
			return op.Prior.Raw, cmp.Or(err, tooNew)
		}
		return t.delete(ctx, client, op)
	}
}
