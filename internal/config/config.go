// Package config reads Terraform files into a tree of modules. It checks what
// can be checked without schemas, and leaves expressions and provider-specific
// bodies for the engine.
//
// In every type here, an expression that was not written is nil.
package config

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/lang/funcs"
)

// Config is one module at its place in the tree of calls.
type Config struct {
	Path     addr.Module
	Module   *Module
	Parent   *Config            // nil at the root
	Call     *ModuleCall        // the call in Parent that leads here
	Children map[string]*Config // by call name
	// WorkDir is the directory that was loaded. Module.Dir and the file names
	// in ranges are relative to it.
	WorkDir string
	// StartDir is the value of path.cwd, with forward slashes.
	StartDir string
	// Version is the installed version of a module from a registry.
	Version string

	early *earlyScope // set at the root
	// entry is set at the root of a tree that LoadEntry loaded.
	entry *Entry
}

// Module is the content of one directory, with override files merged in. Calls
// of the same directory may share one Module and the blocks in it.
type Module struct {
	// Dir is the value of path.module: relative to the working directory, with
	// forward slashes, "." for the root unless Loader.RootDir is set.
	Dir string
	// Files names the configuration files that were read.
	Files []string

	Variables map[string]*Variable
	Locals    map[string]*Local
	Outputs   map[string]*Output
	Calls     map[string]*ModuleCall
	// Resources holds all three modes, and the data sources inside check blocks.
	Resources map[addr.Local]*Resource
	// Actions have the form of resources, with the config block as their body.
	Actions map[addr.Local]*Resource
	Checks  map[string]*Check
	Moved   []*Moved
	Imports []*Import
	Removed []*Removed

	// Requirements has an entry for every local provider name that the module
	// declares or implies, with the host resolved.
	Requirements  map[string]*Requirement
	Providers     map[ProviderName]*Provider
	ProviderMetas map[string]*ProviderMeta // by local name
	Backend       *Backend
	// Encryption holds the encryption block, and then those of override files. Only the root's count.
	Encryption hcl.Blocks

	// cloud is where a cloud block stands.
	cloud *hcl.Range
}

// Requirement ties a local provider name to its source.
type Requirement struct {
	Name    string
	Source  addr.Provider
	Version string   // the constraints as written, or ""
	Aliases []string // from configuration_aliases
	Range   hcl.Range

	declared bool // in required_providers
	hostless bool // the source was written without a host, or not at all
}

// ProviderName names a provider configuration inside a module.
type ProviderName struct {
	Name  string
	Alias string
}

func (n ProviderName) String() string {
	if n.Alias == "" {
		return n.Name
	}
	return n.Name + "." + n.Alias
}

// ProviderRef is a use of a provider configuration.
type ProviderRef struct {
	ProviderName
	Key   hcl.Expression // selects an instance of a provider with for_each
	Range hcl.Range
}

// Provider is a provider block.
type Provider struct {
	ProviderName
	ForEach hcl.Expression
	Body    hcl.Body // without the meta-arguments
	// Empty blocks in child modules only declare that a provider is passed in.
	Empty bool
	Range hcl.Range

	version string
}

// ProviderMeta is a provider_meta block.
type ProviderMeta struct {
	Body  hcl.Body
	Range hcl.Range
}

// Backend is a backend block.
type Backend struct {
	Type string
	// Body's expressions evaluate variables, locals and functions by themselves,
	// whatever context they are given.
	Body  hcl.Body
	Range hcl.Range
}

// Condition is a validation, precondition, postcondition or assert block.
type Condition struct {
	Condition hcl.Expression
	Message   hcl.Expression
	Range     hcl.Range
}

// Variable is a variable block.
type Variable struct {
	Name        string
	Description string
	// Type is the constraint, optional attributes included; DynamicPseudoType if
	// none was written, and then Typed is false.
	Type     cty.Type
	Typed    bool
	Defaults *typeexpr.Defaults // of optional attributes, or nil
	// Default is already converted. The zero Value means that one is required.
	Default     cty.Value
	Const       bool // its value must be known before planning
	Nullable    bool
	Sensitive   bool
	Ephemeral   bool
	Deprecated  string
	Validations []*Condition
	Range       hcl.Range
}

// Local is one entry of a locals block.
type Local struct {
	Name  string
	Expr  hcl.Expression
	Range hcl.Range
}

// Output is an output block.
type Output struct {
	Name          string
	Description   string
	Expr          hcl.Expression
	Type          *funcs.Constraint // or nil
	Sensitive     bool
	Ephemeral     bool
	Deprecated    string
	DependsOn     []hcl.Traversal
	Preconditions []*Condition
	Range         hcl.Range
}

// Repetition holds the arguments that say how many instances a block has. At
// most one is set.
type Repetition struct {
	Count   hcl.Expression
	ForEach hcl.Expression
	Enabled hcl.Expression // lifecycle.enabled
}

// ModuleCall is a module block.
type ModuleCall struct {
	Name    string
	Source  string
	Version string
	Repetition
	// Arguments were checked against the child's variables when loading.
	Arguments hcl.Attributes
	// Providers maps the child's names to the caller's configurations. It is nil
	// if the argument was not written.
	Providers map[ProviderName]ProviderRef
	DependsOn []hcl.Traversal
	Range     hcl.Range
	// IgnoreNestedDeprecations silences the uses of deprecated values in the child and below it.
	IgnoreNestedDeprecations bool

	source, version hcl.Expression
	computed        bool // one of those two needs early evaluation
}

// Resource is a resource, data or ephemeral block.
type Resource struct {
	addr.Local
	Repetition
	Body      hcl.Body    // without the meta-arguments and their blocks
	Provider  ProviderRef // implied by the type, with a zero Range, if not written
	DependsOn []hcl.Traversal
	// Check is the check block that this data source is written in.
	Check *Check
	// StandIn is set on a block that nobody wrote, whose empty body is never evaluated.
	StandIn bool

	CreateBeforeDestroy bool
	// PreventDestroy holds a constant prevent_destroy, and PreventDestroyIf any other.
	PreventDestroy   bool
	PreventDestroyIf hcl.Expression
	SkipDestroy      bool // destroy = false
	IgnoreAll        bool
	IgnoreChanges    []hcl.Traversal // relative
	// ReplaceTriggeredBy holds native-syntax expressions, each a managed resource
	// followed by steps, whose only variables are count.index and each.key.
	ReplaceTriggeredBy []hcl.Expression
	Preconditions      []*Condition
	Postconditions     []*Condition
	Provisioners       []*Provisioner
	ActionTriggers     []*ActionTrigger

	Range     hcl.Range // the header
	TypeRange hcl.Range
}

// Provisioner is a provisioner block. Its type may be one that tenon refuses
// to run; validation still accepts it.
type Provisioner struct {
	Type              string
	Body              hcl.Body // without when, on_failure and connection
	OnDestroy         bool
	ContinueOnFailure bool
	// Skipped is set by the sandbox. The provisioner still orders its resource, and does not run.
	Skipped bool
	Range   hcl.Range
}

// Check is a check block.
type Check struct {
	Name    string
	Data    *Resource // or nil
	Asserts []*Condition
	Range   hcl.Range
}

// Moved is a moved block. Its addresses are relative to its module, and both
// are modules or both are resources.
type Moved struct {
	From, To addr.Target
	Range    hcl.Range
}

// Removed is a removed block. Its address is relative, and has no keys.
type Removed struct {
	From         addr.Target
	Destroy      bool
	Provisioners []*Provisioner
	Range        hcl.Range
}

// Import is an import block. Its addresses are relative to its module.
type Import struct {
	// To is in native syntax, and its keys may be expressions. Block is To
	// without the keys.
	To    hcl.Expression
	Block addr.Block
	// Exactly one of ID and Identity is set.
	ID       hcl.Expression
	Identity hcl.Expression
	ForEach  hcl.Expression
	Provider *ProviderRef
	Range    hcl.Range
}
