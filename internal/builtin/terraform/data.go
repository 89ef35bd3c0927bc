package terraform

import (
	"context"
	"encoding/json"

	"github.com/google/uuid"
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/provider"
	"github.com/tenon-iac/tenon/internal/schema"
	"github.com/tenon-iac/tenon/internal/state"
)

func dataSchema() *schema.Resource {
	return &schema.Resource{Block: &schema.Block{Attributes: map[string]*schema.Attribute{
		"id":               {Type: cty.String, Computed: true},
		"input":            {Type: cty.DynamicPseudoType, Optional: true},
		"output":           {Type: cty.DynamicPseudoType, Computed: true},
		"triggers_replace": {Type: cty.DynamicPseudoType, Optional: true},
	}}}
}

var (
	unset     = cty.NullVal(cty.DynamicPseudoType)
	unknownID = cty.UnknownVal(cty.String).RefineNotNull()
)

// data is the value of a terraform_data.
type data struct{ id, input, output, triggers cty.Value }

func dataOf(v cty.Value) data {
	return data{v.GetAttr("id"), v.GetAttr("input"), v.GetAttr("output"), v.GetAttr("triggers_replace")}
}

func (d data) value() cty.Value {
	return cty.ObjectVal(map[string]cty.Value{"id": d.id, "input": d.input, "output": d.output, "triggers_replace": d.triggers})
}

func result(v cty.Value) provider.Result { return provider.Result{Object: provider.Object{Value: v}} }

func (p *builtin) Upgrade(_ context.Context, stored provider.Stored) (provider.Object, hcl.Diagnostics) {
	v, err := state.DecodeAttributes(stored.JSON, p.data.Block.ImpliedType())
	return provider.Object{Value: v}, diag.FromError("Invalid terraform_data in the state", err)
}

func (p *builtin) Read(_ context.Context, req provider.ReadRequest) (provider.Result, hcl.Diagnostics) {
	return provider.Result{Object: req.Prior}, nil
}

func (p *builtin) Plan(_ context.Context, req provider.PlanRequest) (provider.Planned, hcl.Diagnostics) {
	if req.Config.IsNull() {
		return provider.Planned{Result: result(cty.NullVal(p.data.Block.ImpliedType()))}, nil
	}
	var planned provider.Planned
	prior, next := req.Prior.Value, dataOf(req.Proposed)
	switch {
	case prior.IsNull() || !schema.RawEquals(prior.GetAttr("triggers_replace"), next.triggers):
		next.id, next.output = unknownID, unset
		if !next.input.IsNull() {
			next.output = cty.UnknownVal(next.input.Type())
		}
		if !prior.IsNull() {
			planned.RequiresReplace = []cty.Path{cty.GetAttrPath("triggers_replace")}
		}
	case !schema.RawEquals(prior.GetAttr("input"), next.input):
		next.output = cty.UnknownVal(next.input.Type())
	default:
		return provider.Planned{Result: result(req.Proposed)}, nil
	}
	planned.Value = next.value()
	return planned, nil
}

func (p *builtin) Apply(_ context.Context, req provider.ApplyRequest) (provider.Result, hcl.Diagnostics) {
	if req.Planned.Value.IsNull() {
		return result(req.Planned.Value), nil
	}
	next := dataOf(req.Planned.Value)
	if !next.output.IsKnown() {
		next.output = next.input
	}
	if !next.id.IsKnown() {
		next.id = cty.StringVal(uuid.NewString())
	}
	return result(next.value()), nil
}

func (p *builtin) Import(_ context.Context, req provider.ImportRequest) (provider.Result, hcl.Diagnostics) {
	return result(data{cty.StringVal(req.ID), unset, unset, unset}.value()), nil
}

// Move takes over a null_resource, whose triggers become triggers_replace.
func (p *builtin) Move(_ context.Context, from addr.Provider, stored provider.Stored, toType string) (provider.Object, hcl.Diagnostics) {
	if stored.Type != "null_resource" || toType != dataType {
		return provider.Object{}, diag.Errorf(diag.Nowhere, "Unsupported move",
			"A %s of %s cannot become a %s. Only a null_resource can be moved to a terraform_data.", stored.Type, from.Short(), toType)
	}
	var old struct {
		ID       string             `json:"id"`
		Triggers map[string]*string `json:"triggers"`
	}
	if err := json.Unmarshal(stored.JSON, &old); err != nil {
		return provider.Object{}, diag.FromError("Invalid null_resource in the state", err)
	}
	next := data{cty.StringVal(old.ID), unset, unset, unset}
	if old.Triggers != nil {
		// An object, since that is the type of the { … } that users write.
		triggers := make(map[string]cty.Value, len(old.Triggers))
		for name, text := range old.Triggers {
			triggers[name] = cty.NullVal(cty.String)
			if text != nil {
				triggers[name] = cty.StringVal(*text)
			}
		}
		next.triggers = cty.ObjectVal(triggers)
	}
	return provider.Object{Value: next.value()}, nil
}
