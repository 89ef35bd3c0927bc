package project

import (
	"context"
	"fmt"
	"os"
	"sync"

	"github.com/google/uuid"
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/config"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/provider"
	"github.com/tenon-iac/tenon/internal/render"
	"github.com/tenon-iac/tenon/internal/sandbox/sim"
	"github.com/tenon-iac/tenon/internal/state"
	"github.com/tenon-iac/tenon/internal/state/disk"
)

// Bench is where the runs of one test file take place. It opens no backend. With
// Cloud.Sandbox it has a simulated cloud of its own, which starts empty.
type Bench struct {
	*Project
	// ctx outlasts an interrupt, since cleaning up needs the providers and the sandbox.
	ctx       context.Context
	providers *providerSet
	rehearsal rehearsal
	// loading guards the loaders, since runs may overlap.
	loading sync.Mutex
	// loadedBy holds each configuration's loader, which has the text that the access check reads.
	loadedBy map[*config.Config]*config.Loader

	mu sync.Mutex
	// unconfigured holds one instance of each provider, which serves all runs for its
	// schemas and validation. So a file of mocked runs starts each plugin once.
	unconfigured map[providerCode]func() (provider.Provider, error)
}

// OpenBench starts a bench. Unless there is an error, the caller must close it.
func (p *Project) OpenBench(ctx context.Context) (*Bench, hcl.Diagnostics) {
	b := &Bench{
		Project: p, ctx: context.WithoutCancel(ctx), providers: &providerSet{project: p, cloud: p.options.Cloud},
		loadedBy: map[*config.Config]*config.Loader{}, unconfigured: map[providerCode]func() (provider.Provider, error){},
	}
	diags := append(p.options.Cloud.check(), b.providers.readLock()...)
	if p.options.Cloud.Sandbox && !diags.HasErrors() {
		b.providers.sandbox, diags = p.startSandboxIn(b.ctx, "")
	}
	if !diags.HasErrors() {
		diags = append(diags, b.providers.startHost()...)
	}
	if diags.HasErrors() {
		return nil, append(diags, b.Close()...)
	}
	return b, diags
}

// Close stops the providers and the sandbox.
func (b *Bench) Close() hcl.Diagnostics {
	for _, started := range b.unconfigured {
		if p, err := started(); err == nil {
			_ = p.Close() // it has made nothing
		}
	}
	return b.providers.close()
}

// Load reads the module that an entry names, or for nil the working directory's. Each
// call gives a tree of its own, which the caller may change. given holds the root
// variables for the module sources that need any.
func (b *Bench) Load(entry *config.Entry, given map[string]cty.Value) (root *config.Config, diags hcl.Diagnostics) {
	b.loading.Lock()
	defer b.loading.Unlock()
	l := b.newLoader(b.options.Vars, state.DefaultWorkspace)
	l.Hosts, l.Given = b.providers.locked(), given
	if entry == nil {
		root, diags = l.Load(b.env.Dir)
		b.findingKeys.Lock()
		b.encryptAs(root)
		b.findingKeys.Unlock()
	} else {
		root, diags = l.LoadEntry(b.env.Dir, *entry)
	}
	b.loadedBy[root] = l
	return root, diags
}

// Source is the project's, for use while runs are under way.
func (b *Bench) Source(filename string) []byte {
	b.loading.Lock()
	defer b.loading.Unlock()
	return b.Project.Source(filename)
}

// Supplied gives the variables from outside the test files, for a file in dir.
func (b *Bench) Supplied(dir string) (config.Supplied, hcl.Diagnostics) {
	return b.newLoader(b.options.Vars, state.DefaultWorkspace).Supplied(b.env.Dir, dir)
}

// Probe tries what the workloads in the sandbox need. Without a sandbox it tries nothing.
func (b *Bench) Probe(ctx context.Context) ([]sim.Attempt, hcl.Diagnostics) {
	if b.providers.sandbox == nil {
		return nil, nil
	}
	attempts, err := b.providers.sandbox.Probe(ctx)
	return attempts, diag.FromError("Cannot probe the sandbox", err)
}

// schemaProvider gives the engine's Unconfigured, for a trial's providers.
func (b *Bench) schemaProvider(of *providerSet) provider.Factory {
	return func(_ context.Context, source addr.Provider) (provider.Provider, error) {
		key := providerCode{source, of.cloud.builtIn(source)}
		b.mu.Lock()
		started := b.unconfigured[key]
		if started == nil {
			started = sync.OnceValues(func() (provider.Provider, error) { return of.start(b.ctx, source) })
			b.unconfigured[key] = started
		}
		b.mu.Unlock()
		return started()
	}
}

// providerCode is a provider, with the kind of code that serves it.
type providerCode struct {
	source  addr.Provider
	builtIn bool
}

// Rehearsal says how the sandbox treated the objects of all the applies so far. It is nil without a sandbox.
func (b *Bench) Rehearsal() (*render.Rehearsal, hcl.Diagnostics) {
	return b.rehearsal.summary(b.ctx, b.providers.sandbox)
}

// KeepState writes a state whose objects could not be destroyed to a new file in the
// working directory, and gives that file's name. It is encrypted as that directory's state is.
func (b *Bench) KeepState(s *state.State) (name string, err error) {
	s.Lineage, s.Serial = uuid.NewString(), 1
	ciphers, diags := b.ciphers()
	if diags.HasErrors() {
		return "", diags
	}
	file, err := state.Encode(s)
	if err == nil {
		file, err = state.Encrypt(ciphers.State, s, file)
	}
	if err != nil {
		return "", err
	}
	name = "errored_test.tfstate"
	for n := 2; ; n++ {
		if _, err := os.Lstat(b.env.Path(name)); err != nil {
			return name, disk.WriteFile(b.env.Path(name), file)
		}
		name = fmt.Sprintf("errored_test-%d.tfstate", n)
	}
}
