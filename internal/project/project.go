package project

import (
	"cmp"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/ambient"
	"github.com/tenon-iac/tenon/internal/config"
	"github.com/tenon-iac/tenon/internal/diag"
)

// Options say how to treat a working directory. The zero value acts for real,
// through plugins, and locks the state.
type Options struct {
	// Vars are the -var and -var-file options in order, since the last wins.
	Vars  []config.VarArg
	Cloud Cloud
	Paths StatePaths
	// NoLock leaves the state unlocked even while it is written.
	NoLock      bool
	LockTimeout time.Duration
	// Parallelism limits the calls to providers; 0 is the engine's default.
	Parallelism int
	// Strict makes the access check's findings errors.
	Strict bool
	// RootDir, if set, holds the root module in place of the working directory.
	RootDir string
	// TestDir holds test files, besides the working directory; "" is "tests".
	TestDir string
	// StartDir, if set, is path.cwd in place of the working directory.
	StartDir string
	// Log receives tenon's own log, and PluginLog the plugins'. Either may be nil.
	Log       *slog.Logger
	PluginLog io.Writer
}

// Project is a working directory. It holds nothing open.
type Project struct {
	env     ambient.Env
	view    View
	options Options
	// sandboxDir holds the state of runs in the sandbox. It is absolute, or relative to the project.
	sandboxDir string

	// shownIn is put before the names of its files, in a project within another. inner are those within it.
	shownIn string
	inner   []*Project
	// later is set in the base of a change. The base uses its workspace, and its modules if it has none.
	later *Project
	// loaders have read the files that diagnostics may quote.
	loaders []*config.Loader
	// parsedForKeys holds the files that were read to find the encryption, which a saved plan mostly has too.
	parsedForKeys map[string]*hcl.File
	// plainInputs is set once it is known that no variable is sensitive or
	// ephemeral. Until then, diagnostics do not quote variable files.
	plainInputs bool
	// asked holds the variables that the user has answered for.
	asked map[string]cty.Value
	// keyring is nil until a root module is known.
	keyring *keyring
	// findingKeys lets data sources ask for their ciphers at once.
	findingKeys sync.Mutex
}

// New returns the project in env.Dir. It reads nothing yet.
func New(env ambient.Env, view View, options Options) *Project {
	env.Dir = cmp.Or(env.Dir, ".")
	// To a child process, a nil environment would mean this process's.
	env.Vars = append([]string{}, env.Vars...)
	options.Log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	p := &Project{env: env, view: view, options: options, asked: map[string]cty.Value{}}
	p.sandboxDir = p.sandboxDirOf(".")
	return p
}

// dataDir is where init keeps modules, plugins and backend settings.
func (p *Project) dataDir() string { return cmp.Or(p.env.Get("TF_DATA_DIR"), config.DefaultDataDir) }

// report shows diagnostics now, and says whether any is an error.
func (p *Project) report(diags hcl.Diagnostics) (failed bool) {
	p.view.Report(diags)
	return diags.HasErrors()
}

// errorf is one error that has no place in the source.
func errorf(summary, detail string, args ...any) hcl.Diagnostics {
	return diag.Errorf(diag.Nowhere, summary, detail, args...)
}

// warnf is one warning that has no place in the source.
func warnf(summary, detail string, args ...any) hcl.Diagnostics {
	return diag.Warnf(diag.Nowhere, summary, detail, args...)
}
