package azure_test

import (
	"testing"

	"github.com/tenon-iac/tenon/internal/sandbox/sandboxtest"
	"github.com/tenon-iac/tenon/internal/testkit"
)

func TestWorkloadsThroughThePlugin(t *testing.T) {
	t.Parallel()
	p := newProject(t, "test/azure/testdata/workloads", testkit.Mirror(t))
	plugin := p.tenon("TENON_PROVIDERS=plugin")
	plugin.run("init")
	wantPhrases(t, plugin.apply(), ".hcp.northeurope.azmk8s.io.tenon.test:443")
	plugin.wantNoChanges()
	// Three uses of the storage key, the app's reference and storage, and the vault's host.
	sandboxtest.Probe(t, p.sandbox, 6)
	plugin.dropLinks()
	sandboxtest.Probe(t, p.sandbox, 4, "resolve the Key Vault reference of TOKEN", "resolve the host")
	plugin.destroyToNothing()
}
