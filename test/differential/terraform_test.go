package differential

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tenon-iac/tenon/internal/testkit"
)

// comparedWithTerraform matches the parts that must agree. Terraform's documents differ in much else.
const comparedWithTerraform = `exit codes|calls.*|state\.outputs.*|state\.resources\[.*\]\.(attributes|identity).*` +
	`|plan\.resource_changes\[[^ ]*\](\.change\.(actions|importing|before|after|before_identity|after_identity)\b.*)?` +
	`|plan\.output_changes.*|plan\.configuration\.root_module\.actions.*|plan\.action_invocations(\[.*\](\.(config_.*|\w+_action_trigger.*))?)?` +
	`|plan\.(planned_values|prior_state)\..*\]\.identity.*`

// TestTerraformCases compares with Terraform what OpenTofu 1.11 lacks.
func TestTerraformCases(t *testing.T) {
	t.Parallel()
	paths, err := filepath.Glob("testdata/terraform/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			t.Parallel()
			mustAgreeWithTerraform(t, parse(t, readFile(t, path)))
		})
	}
}

func mustAgreeWithTerraform(t *testing.T, scenario *Scenario) {
	expected := newSession(t, scenario, Program{Path: testkit.Peer(t, "terraform")}).play()
	actual := newSession(t, scenario, Program{Path: testkit.Tenon(t)}).play()
	for i, step := range scenario.Steps {
		want, got := expected[i], actual[i]
		if want.Failed != (step.Expect == Fails) {
			t.Fatalf("line %d: Terraform does not do what the script says:\n%s", step.Line, want.Output)
		}
		if want.Failed != got.Failed {
			t.Fatalf("line %d: Terraform:\n%s\ntenon:\n%s", step.Line, want.Output, got.Output)
		}
		for _, d := range slices.Concat(
			diff("exit codes", fmt.Sprint(want.Exits), fmt.Sprint(got.Exits)),
			diff("calls", tally(step, want), tally(step, got)),
			diff("state", names{}.decode(want.State), names{}.decode(got.State)),
			diff("plan", names{}.decode(want.Plan), names{}.decode(got.Plan)),
		) {
			if matches(comparedWithTerraform, d.path) {
				t.Errorf("line %d: %s: Terraform %s, tenon %s", step.Line, d.path, d.oracle, d.subject)
			}
		}
		if want.File != got.File {
			t.Errorf("line %d: Terraform left %q, tenon %q", step.Line, want.File, got.File)
		}
	}
}
