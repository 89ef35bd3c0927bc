package project

import (
	"testing"

	"github.com/tenon-iac/tenon/internal/sandbox"
)

func TestOnlyWhatIsWhollySimulatedRunsWide(t *testing.T) {
	simulated := &sandbox.Sandbox{}
	for name, c := range map[string]struct {
		options Options
		in      *sandbox.Sandbox
		want    int
	}{
		"real":      {Options{}, nil, 0},
		"simulated": {Options{Cloud: Cloud{Sandbox: true}}, simulated, sandboxParallelism},
		"limited":   {Options{Cloud: Cloud{Sandbox: true}, Parallelism: 3}, simulated, 3},
		"allowed":   {Options{Cloud: Cloud{Sandbox: true, Allow: []string{"helm"}}}, simulated, 0},
	} {
		if got := c.options.parallelism(c.in); got != c.want {
			t.Errorf("%s: %d, want %d", name, got, c.want)
		}
	}
}
