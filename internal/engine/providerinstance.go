package engine

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/lang"
	"github.com/tenon-iac/tenon/internal/provider"
)

// providerInstance is one evaluated provider configuration in one walk. It is
// configured on first use, so a provider with nothing to do needs no credentials.
type providerInstance struct {
	walk   *walk
	block  *providerNode
	addr   addr.ProviderConfig
	config cty.Value
	// unknown is set while the configuration waits for a later round.
	unknown bool

	configured, reported sync.Once
	running              provider.Provider
	diags                hcl.Diagnostics
	// outlasts is set once it holds a lease that is carried into later rounds.
	outlasts atomic.Bool
}

// get returns the configured provider. If that fails it gives nil, and reports why once.
func (p *providerInstance) get() provider.Provider {
	running := p.quietly()
	p.reported.Do(func() { p.walk.report(p.diags) })
	return running
}

// quietly is get for a caller that may turn out not to be needed, and so reports nothing.
func (p *providerInstance) quietly() provider.Provider {
	p.configured.Do(func() {
		p.diags = diag.Errorf(p.block.node.at, "Internal error", "Configuring %s ended in a panic. This is a bug in tenon; please report it.", p.addr) // unless it returns
		running, diags := p.configure()
		if !diags.HasErrors() {
			p.running = running
		}
		p.diags = diags
	})
	return p.running
}

func (p *providerInstance) configure() (provider.Provider, hcl.Diagnostics) {
	w := p.walk
	if p.unknown {
		return nil, diag.Errorf(p.block.node.at, "Unknown provider instance", "Which instance of %s to use is not known yet. Apply what its key depends on first.", p.addr)
	}
	// With a setting missing, a provider may fall back on its environment and act in the wrong place.
	if w.phase.applies() && !p.config.IsWhollyKnown() {
		return nil, diag.Errorf(p.block.node.at, "Provider configuration is still unknown",
			"%s is configured from something that is not in state. Create that first, or add it to -target.", p.addr)
	}
	running, owned, diags := w.engine.unconfigured(w.ctx, p.addr.Provider)
	if running == nil {
		return nil, diags
	}
	if owned {
		w.atEnd(func() { p.close(running) })
	}
	diags = p.block.incomplete
	if !diags.HasErrors() {
		diags = running.ValidateConfig(w.ctx, p.config)
	}
	if !diags.HasErrors() {
		diags = append(diags, running.Configure(w.ctx, p.config)...)
	}
	diags = locate(diags, p.block.body, p.addr)
	if diags.HasErrors() && p.block.config == nil {
		diags = append(diags, diag.Errorf(diag.Nowhere, "Invalid provider configuration",
			"Provider %s does not work without configuration. Add a provider %q block to the root module.", p.addr.Provider.Short(), p.addr.Provider.Type)...)
	}
	return running, diags
}

// close stops the instance at the end of its walk, or has the engine do so after the last round.
func (p *providerInstance) close(running provider.Provider) {
	stop := func() { _ = running.Close() }
	if carried := &p.walk.engine.carried; p.outlasts.Load() {
		carried.closeLater(&carried.providers, stop)
	} else {
		stop()
	}
}

// locate gives a provider's diagnostics their place in the source, and the
// address that they are about. body may be nil.
func locate(diags hcl.Diagnostics, body *lang.Body, about fmt.Stringer) hcl.Diagnostics {
	if len(diags) == 0 {
		return nil
	}
	diags = diag.WithAddress(diags, about)
	for _, d := range diags {
		if d.Subject == nil && body != nil {
			if at := body.Range(diag.Path(d)); at != diag.Nowhere {
				d.Subject = &at
			}
		}
	}
	return diags
}
