package lang

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/lang/funcs"
	"github.com/tenon-iac/tenon/internal/schema"
)

// CheckNumbers refuses a value that is about to be written out, if it holds a
// number that would take minutes to write.
func CheckNumbers(v cty.Value, at hcl.Range) hcl.Diagnostics {
	if !holdsLongNumber(v) {
		return nil
	}
	return exceeded(at, "Number out of range",
		"Written in full, a number here would pass the limit of about 39,000 digits. If it is meant as text, such as the commit ID 12e45678, put it in quotes.")
}

func holdsLongNumber(v cty.Value) bool {
	return schema.Holds(v, func(part cty.Value) bool {
		part, _ = part.Unmark()
		return isPlain(part, cty.Number) && schema.TooLong(part.AsBigFloat())
	})
}

// exceeded is the error of one of tenon's own limits.
func exceeded(at hcl.Range, summary string, limit funcs.LimitError) hcl.Diagnostics {
	diags := diag.Errorf(at, summary, "%s", limit)
	diags[0].Extra = limit
	return diags
}
