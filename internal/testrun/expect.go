package testrun

import (
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/engine"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/state"
	"github.com/tenon-iac/tenon/internal/testfile"
)

// failedObject is the address of the object whose condition a diagnostic is about, or "".
func failedObject(d *hcl.Diagnostic) string {
	failure, _ := errors.AsType[engine.ConditionError](diag.Cause(d))
	return failure.Object
}

// expects reports whether a diagnostic is the failure that is expected. A resource stands for all its instances.
func expects(e testfile.Expectation, d *hcl.Diagnostic) bool {
	object := failedObject(d)
	return object != "" && (object == e.Object || strings.HasPrefix(object, e.Object+"["))
}

func isExpected(expected []testfile.Expectation, d *hcl.Diagnostic) bool {
	return slices.ContainsFunc(expected, func(e testfile.Expectation) bool { return expects(e, d) })
}

// judge takes the diagnostics of a run's last step. It drops the expected failures, makes
// an error of every other failed condition, and adds one for each failure that did not come.
func judge(expected []testfile.Expectation, diags hcl.Diagnostics) (judged hcl.Diagnostics) {
	for _, d := range diags {
		switch {
		case isExpected(expected, d):
		case failedObject(d) != "":
			raised := *d
			raised.Severity = hcl.DiagError
			judged = append(judged, &raised)
		default:
			judged = append(judged, d)
		}
	}
	for _, e := range expected {
		if !slices.ContainsFunc(diags, func(d *hcl.Diagnostic) bool { return expects(e, d) }) {
			judged = append(judged, diag.Errorf(e.Range, "Missing expected failure", "%s was expected to fail one of its conditions, and did not.", e.Object)...)
		}
	}
	return judged
}

// unknownChecks gives a failure for each check block that a plan, which may be nil, could
// not decide. No apply follows, so the run would else pass without that check.
func unknownChecks(run *testfile.Run, planned *plan.Plan) (diags hcl.Diagnostics) {
	if planned == nil {
		return nil
	}
	for _, block := range planned.Checks {
		for _, o := range block.Objects {
			if block.Kind == "check" && o.Status == state.CheckUnknown {
				unknown := diag.Errorf(run.Range, "Check block assertion known after apply",
					"%s depends on a value that this run does not know. Use command = apply, override that value, or name the check in expect_failures.", o.Address)
				diags = append(diags, diag.WithCause(unknown, engine.ConditionError{Object: o.Address})...)
			}
		}
	}
	return diags
}

// beforeApply takes the diagnostics of the plan of a run that applies. An error there
// stops the run even if it was expected, since the apply cannot follow.
func beforeApply(expected []testfile.Expectation, diags hcl.Diagnostics) hcl.Diagnostics {
	diags = withoutChecks(diags)
	if i := slices.IndexFunc(diags, func(d *hcl.Diagnostic) bool { return isExpected(expected, d) }); i >= 0 {
		diags = append(diag.Warnf(diag.Nowhere, "Expected failure while planning",
			"%s failed as expected, but during the plan, so nothing could be applied. Give the run command = plan.", failedObject(diags[i])), diags...)
	}
	return diags
}

// withoutChecks drops the failed conditions that are only warnings. A later step checks them again.
func withoutChecks(diags hcl.Diagnostics) hcl.Diagnostics {
	return slices.DeleteFunc(diags, func(d *hcl.Diagnostic) bool { return d.Severity == hcl.DiagWarning && failedObject(d) != "" })
}
