package mock

import (
	"context"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/provider"
)

// Seal returns a provider that gives its schemas, validation and functions to mocks, and
// cannot be configured: that fails with the reason. It opens nothing and runs no action.
func Seal(p provider.Provider, reason string) provider.Provider { return sealed{p, reason} }

type sealed struct {
	provider.Provider
	reason string
}

func (s sealed) Configure(context.Context, cty.Value) hcl.Diagnostics {
	return diag.Errorf(diag.Nowhere, "Not allowed in the sandbox", "%s", s.reason)
}

func (s sealed) FunctionNames() []string {
	if inner, ok := s.Provider.(provider.Functions); ok {
		return inner.FunctionNames()
	}
	return nil
}

func (s sealed) Function(name string) (function.Function, bool) {
	if inner, ok := s.Provider.(provider.Functions); ok {
		return inner.Function(name)
	}
	return function.Function{}, false
}

func (s sealed) ActionSchemas() provider.Schemas { return provider.ActionSchemasOf(s.Provider) }

func (s sealed) PlanAction(ctx context.Context, _ string, config cty.Value) hcl.Diagnostics {
	return s.Configure(ctx, config)
}

func (s sealed) Invoke(ctx context.Context, _ string, config cty.Value, _ func(string)) hcl.Diagnostics {
	return s.Configure(ctx, config)
}
