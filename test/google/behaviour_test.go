package google_test

import (
	"strings"
	"testing"

	"github.com/tenon-iac/tenon/internal/sandbox/sandboxtest"
	"github.com/tenon-iac/tenon/internal/testkit"
)

func TestServerlessStackThroughThePlugin(t *testing.T) {
	t.Parallel()
	p := newProject(t, "test/google/testdata/serverless", testkit.Mirror(t))
	x := p.tenon("TENON_PROVIDERS=plugin")
	x.run("init")
	wantPhrases(t, x.apply(wide), `opened = "launch code"`)
	x.wantNoChanges()
	sandboxtest.Probe(t, p.sandbox, 6)

	x.run("destroy", "-auto-approve", wide)
	for _, left := range p.objects() {
		if !strings.HasPrefix(left, "cloudkms/") { // Google never deletes rings and keys.
			t.Errorf("destroy left %s", left)
		}
	}
}
