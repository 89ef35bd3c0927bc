package config

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/diag"
)

// The limits on a tree of modules.
const (
	// MaxDepth limits how deep module calls nest.
	MaxDepth = 64
	// MaxCalls limits the module blocks in the tree, counting a module's again
	// wherever it is called.
	MaxCalls = 50_000
	// MaxBlocks limits declarations of every kind, counted in the same way.
	MaxBlocks = 2_000_000
)

// DefaultDataDir is where init installs, unless TF_DATA_DIR says otherwise.
const DefaultDataDir = ".terraform"

// Loader reads a configuration. The zero value reads local modules, and those
// installed under .terraform, from disk. It is not safe for concurrent use.
type Loader struct {
	// DataDir is absolute, or relative to the directory that is loaded.
	DataDir string
	// RootDir, if set, holds the root module. Variable files, DataDir and
	// relative paths still belong to the directory that is loaded.
	RootDir string
	// Extra, if set, names one more file of the root module, which may lie anywhere.
	Extra string
	// ShownIn, if set, is put before the file names in ranges and in Sources, to tell
	// them from those of another directory.
	ShownIn string
	// StartDir is the working directory before -chdir, or "" for the current one.
	StartDir string
	// Hosts is passed to Config.ResolveHosts.
	Hosts []addr.Provider
	// Workspace is terraform.workspace in module sources and the backend block.
	Workspace string
	// Inputs are where the root variables come from.
	Inputs Inputs
	// Given, if not nil, holds the root variables in place of Inputs.
	Given map[string]cty.Value
	// Ask, if not nil, is asked for a required root variable that has no value, when
	// a module source or the backend block needs it. The zero Value is no answer.
	Ask func(*Variable) (cty.Value, hcl.Diagnostics)
	// From, if not nil, is read in place of the disk.
	From *Snapshot
	// Parsed may hold the Sources of a load that had no diagnostics. A file of From
	// with the same name and text is not parsed again.
	Parsed map[string]*hcl.File
	// Locate finds a module that is not local, in place of modules.json. If the
	// record has no Dir, the call is left without a child.
	Locate func(ModuleRequest) (ModuleRecord, hcl.Diagnostics)
	// ReadOnly is for a configuration that will not be planned. It accepts any
	// required_version, and cloud and action blocks.
	ReadOnly bool

	sources  map[string]*hcl.File
	varFiles map[string]varFile
}

// Sources holds every file read so far, by its name in ranges.
func (l *Loader) Sources() map[string]*hcl.File {
	if l.sources == nil {
		l.sources = map[string]*hcl.File{}
	}
	return l.sources
}

// Load reads the root module in dir, and all that it calls. The result is never
// nil, but after an error it is incomplete and must not be run.
func (l *Loader) Load(dir string) (*Config, hcl.Diagnostics) {
	return l.start(dir).finish()
}

// finish loads the modules below the root, and checks the whole tree.
func (b *builder) finish() (*Config, hcl.Diagnostics) {
	if !b.diags.HasErrors() {
		b.descend(b.root, b.rootScope)
	}
	if !b.diags.HasErrors() {
		b.checkTree()
	}
	return b.root, tidy(b.diags)
}

// LoadRoot is Load without the child modules, which is enough to find the backend.
func (l *Loader) LoadRoot(dir string) (*Config, hcl.Diagnostics) {
	b := l.start(dir)
	return b.root, tidy(b.diags)
}

// builder is the state of one Load.
type builder struct {
	*Loader
	workDir   string
	root      *Config
	rootScope *earlyScope
	modules   map[string]*loaded // by directory
	manifest  *Manifest
	calls     int
	blocks    int
	overLimit bool
	diags     hcl.Diagnostics
}

// loaded is a directory, parsed once however often it is called.
type loaded struct {
	module *Module
	broken bool
	err    error // of listing the directory
}

func (l *Loader) start(dir string) *builder {
	b := &builder{Loader: l, workDir: dir, modules: map[string]*loaded{}}
	root := b.load(filepath.ToSlash(filepath.Clean(l.RootDir)))
	if root.err != nil {
		b.errorf(diag.Nowhere, "Failed to read the configuration directory", "%s.", root.err)
	}
	start, err := filepath.Abs(l.StartDir)
	b.add(diag.FromError("Failed to find the working directory", err))
	b.root = &Config{Module: root.module, Children: map[string]*Config{}, WorkDir: dir, StartDir: filepath.ToSlash(start)}
	b.rootScope = &earlyScope{builder: b, config: b.root}
	b.root.early = b.rootScope
	if backend := root.module.Backend; backend != nil {
		backend.Body = earlyBody{backend.Body, b.rootScope}
	}
	if at := root.module.cloud; at != nil && !l.ReadOnly {
		b.errorf(*at, "Unsupported cloud block", `tenon does not support the cloud block. Keep the state in a backend instead: "local", "azurerm", "gcs", "pg" or "http".`)
	}
	return b
}

func (b *builder) errorf(at hcl.Range, summary, detail string, args ...any) {
	b.add(diag.Errorf(at, summary, detail, args...))
}

func (b *builder) add(diags hcl.Diagnostics) { b.diags = append(b.diags, diags...) }

func (b *builder) load(dir string) *loaded {
	if known := b.modules[dir]; known != nil {
		return known
	}
	names, err := b.list(dir)
	if extra := filepath.ToSlash(filepath.Clean(b.Extra)); b.Extra != "" && b.root == nil && !slices.ContainsFunc(names, sameBase(extra)) {
		names = append(names, extra)
	}
	files, diags := b.parseAll(names)
	module, more := decodeModule(dir, files, b.ReadOnly)
	if !diags.HasErrors() {
		// A file that did not parse makes whatever refers to it look wrong.
		diags = append(diags, more...)
	}
	module.resolveHosts(b.hosts())
	b.add(diags)
	b.modules[dir] = &loaded{module: module, broken: diags.HasErrors(), err: err}
	return b.modules[dir]
}

func (b *builder) hosts() []addr.Provider {
	if b.From != nil {
		return b.From.Providers
	}
	return b.Hosts
}

// onDisk is the path to open for a name relative to the working directory.
func onDisk(workDir, name string) string {
	if name = filepath.FromSlash(name); filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(workDir, name)
}

func (b *builder) descend(parent *Config, scope *earlyScope) {
	computed := false
	for _, call := range parent.Module.Calls {
		computed = computed || call.computed
	}
	if computed {
		// The sources may differ from one call of this module to the next.
		module := *parent.Module
		module.Calls = maps.Clone(module.Calls)
		parent.Module = &module
	}
	for name, call := range byName(parent.Module.Calls) {
		if b.overLimit {
			return
		}
		if call.computed {
			if call = b.evaluateSource(parent, call, scope); call == nil {
				continue
			}
			parent.Module.Calls[name] = call
		}
		if child := b.child(parent, call); child != nil {
			parent.Children[name] = child
			b.descend(child, &earlyScope{builder: b, config: child, parent: scope})
		}
	}
}

func (b *builder) child(parent *Config, call *ModuleCall) *Config {
	if !b.admit(parent, call) {
		return nil
	}
	child := &Config{Path: parent.Path.Child(call.Name), Parent: parent, Call: call, Children: map[string]*Config{}, WorkDir: b.workDir, StartDir: parent.StartDir}
	record, diags := b.locate(child)
	if b.add(diags); record.Dir == "" || diags.HasErrors() {
		return nil
	}
	found := b.load(record.Dir)
	if found.err != nil {
		b.errorf(call.source.Range(), "Unreadable module directory", "The directory of module %q cannot be read: %s.", call.Name, found.err)
		return nil
	}
	child.Module, child.Version = found.module, record.Version
	b.blocks += child.Module.size() + len(call.Arguments)
	if found.broken || b.recursive(child) {
		return nil
	}
	return child
}

func (m *Module) size() int {
	return len(m.Variables) + len(m.Locals) + len(m.Outputs) + len(m.Calls) + len(m.Resources) + len(m.Actions) +
		len(m.Checks) + len(m.Moved) + len(m.Removed) + len(m.Providers) + len(m.Requirements)
}

// admit counts a call against the limits.
func (b *builder) admit(parent *Config, call *ModuleCall) bool {
	depth := 0
	for c := parent; c != nil; c = c.Parent {
		depth++
	}
	b.calls++
	switch {
	case depth > MaxDepth:
		b.errorf(call.Range, "Modules are nested too deeply", "This call is more than %d modules deep. Look for modules that call each other without end.", MaxDepth)
	case b.calls > MaxCalls:
		b.errorf(call.Range, "Too many module calls", "The tree of modules has more than %d module blocks, counting a module's again wherever it is called. Use for_each in place of repeated blocks, or split the configuration.", MaxCalls)
	case b.blocks > MaxBlocks:
		b.errorf(call.Range, "Configuration is too large", "The tree of modules has more than %d declarations, counting a module's again wherever it is called. Use for_each in place of repeated blocks, or split the configuration.", MaxBlocks)
	default:
		return true
	}
	b.overLimit = true
	return false
}

// recursive reports a module that leads back to itself through constant
// sources. A computed source may yet end the recursion, so that is left to MaxDepth.
func (b *builder) recursive(child *Config) bool {
	chain := []string{child.Module.Dir}
	for c := child; c.Parent != nil && !c.Call.computed; c = c.Parent {
		chain = append(chain, c.Parent.Module.Dir)
		if c.Parent.Module.Dir == child.Module.Dir {
			slices.Reverse(chain)
			b.errorf(child.Call.source.Range(), "Recursive module call", "A module cannot call itself, even with a count of 0, but these directories do: %s. Correct this source.", strings.Join(chain, " -> "))
			b.overLimit = true
			return true
		}
	}
	return false
}

// tidy orders diagnostics by place, and drops the repeats that come from a
// module being called more than once.
func tidy(diags hcl.Diagnostics) hcl.Diagnostics {
	place := func(d *hcl.Diagnostic) hcl.Range { return *cmp.Or(d.Subject, &diag.Nowhere) }
	compare := func(a, b *hcl.Diagnostic) int {
		return cmp.Or(strings.Compare(place(a).Filename, place(b).Filename), cmp.Compare(place(a).Start.Byte, place(b).Start.Byte),
			strings.Compare(a.Summary, b.Summary), strings.Compare(a.Detail, b.Detail))
	}
	slices.SortFunc(diags, compare)
	return slices.CompactFunc(diags, func(a, b *hcl.Diagnostic) bool { return compare(a, b) == 0 })
}
