package google_test

import (
	"testing"

	"github.com/tenon-iac/tenon/internal/testkit"
)

func TestGenericTypesThroughThePlugin(t *testing.T) {
	t.Parallel()
	p := newProject(t, "test/google/testdata/generic", testkit.Mirror(t))
	x := p.tenon("TENON_PROVIDERS=plugin")
	x.run("init")
	wantPhrases(t, x.apply(wide), `address = "10.1.0.2"`)
	x.wantNoChanges()

	x.run("destroy", "-auto-approve", wide)
	if left := p.objects(); len(left) > 0 {
		t.Errorf("destroy left %s", left)
	}
}
