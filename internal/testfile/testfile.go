// Package testfile finds and reads the files of "tenon test". It checks what can
// be checked without a module, and evaluates nothing.
package testfile

import (
	"cmp"
	"path"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/config"
)

// File is one test file.
type File struct {
	// Name is its path from the working directory, with forward slashes.
	Name string
	Runs []*Run
	// Variables are the values for every run, and Declared the variable blocks.
	Variables hcl.Attributes
	Declared  map[string]*config.Variable
	Providers map[config.ProviderName]*Provider
	Overrides []*Override

	// parallel is the test block's default for the runs.
	parallel bool
}

// Run is a run block.
type Run struct {
	Name string
	// PlanOnly is set by command = plan.
	PlanOnly bool
	// Parallel lets it overlap with others that have it, and another state.
	Parallel bool
	Options  PlanOptions
	// Module is nil if the run is of the module in the working directory.
	Module    *config.Entry
	Variables hcl.Attributes
	// Providers maps the module's names to the file's. If it is empty, the run has them all.
	Providers map[config.ProviderName]config.ProviderRef
	Overrides []*Override
	Asserts   []*config.Condition
	Expected  []Expectation
	// StateKey is the same for the runs that share a state; "" for the main one.
	StateKey string
	Range    hcl.Range
}

// PlanOptions is a plan_options block.
type PlanOptions struct {
	RefreshOnly, SkipRefresh bool
	Targets                  []addr.Target
	Replace                  []addr.Instance
}

// Expectation is one entry of expect_failures.
type Expectation struct {
	// Object is the address of a variable, output, check, resource or instance.
	Object string
	Range  hcl.Range
}

// Provider is a provider block, or a mock_provider block if Mock is set.
type Provider struct {
	*config.Provider
	Mock *Mock
}

// Mock is the content of a mock_provider block and of its source files.
type Mock struct {
	// Defaults is keyed by mode and type; the keys have no name.
	Defaults  map[addr.Local]Values
	Overrides []*Override
	// Late is set by override_during = apply.
	Late bool
}

// Values are what a mock or an override gives an object.
type Values struct {
	Expr hcl.Expression // nil if there are none
	// Late is set by override_during = apply, in the block or around it.
	Late bool
}

// Override is an override_resource, override_data or override_module block.
type Override struct {
	Target addr.Target
	Values
	Range hcl.Range
}

// ModuleName is the same for two runs only if they are of the same module.
func (r *Run) ModuleName() string {
	if r.Module == nil {
		return ""
	}
	return r.Module.Source + " " + r.Module.Version
}

// Directory is the test directory for a value of -test-directory, which may be "".
func Directory(given string) string { return path.Clean(cmp.Or(given, "tests")) }
