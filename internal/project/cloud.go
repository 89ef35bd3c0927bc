package project

import (
	"cmp"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/sandbox"
)

// The values of Cloud.Providers.
const (
	ProvidersBuiltIn = "builtin"
	ProvidersPlugin  = "plugin"
)

// Cloud says which cloud is reached, and through which code.
type Cloud struct {
	// Sandbox chooses the simulated cloud, and its own state.
	Sandbox bool
	// Allow names the providers and provisioners that may act for real in the sandbox.
	Allow []string
	// Providers is "" for plugins, or in the sandbox for whichever suits the configuration.
	Providers string

	// lacking is what the built-in providers lack, if the plugins were chosen for that.
	lacking string
}

// undecided reports whether the choice of providers is left to the configuration.
func (o Cloud) undecided() bool { return o.Sandbox && o.Providers == "" }

// sandboxParallelism is wide, since plugins mostly sleep.
const sandboxParallelism = 100

// parallelism is the engine's, given the sandbox or nil. What acts for real, or has a quota, keeps the usual limit.
func (o Options) parallelism(s *sandbox.Sandbox) int {
	if s != nil && !s.HasQuota() && len(o.Cloud.Allow) == 0 {
		return cmp.Or(o.Parallelism, sandboxParallelism)
	}
	return o.Parallelism
}

// providerChoice says which code serves the two clouds.
func (o Cloud) providerChoice() string {
	if o.Sandbox {
		return cmp.Or(o.Providers, ProvidersBuiltIn)
	}
	return cmp.Or(o.Providers, ProvidersPlugin)
}

// check finds the mistakes that no single flag can.
func (o Cloud) check() hcl.Diagnostics {
	if kind := o.providerChoice(); kind != ProvidersBuiltIn && kind != ProvidersPlugin {
		return errorf("Invalid TENON_PROVIDERS", "Set it to builtin or plugin, not %q.", kind)
	}
	if len(o.Allow) > 0 && !o.Sandbox {
		return errorf("-sandbox-allow needs -sandbox", "Without -sandbox, everything acts for real. Add -sandbox, or remove -sandbox-allow.")
	}
	return nil
}
