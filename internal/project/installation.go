package project

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/config"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/install"
	"github.com/tenon-iac/tenon/internal/plugin"
	"github.com/tenon-iac/tenon/internal/state"
)

// installation is the working directory as init, get and the providers
// commands see it.
type installation struct {
	*Project
	cloud Cloud

	installer *install.Installer
	loader    *config.Loader
	lock      *install.Lock
	config    *config.Config
	inState   []addr.Provider
	// held is the state that inState came from, or nil.
	held *state.State
	// tested are the other modules that test files run.
	tested []*config.Config
	// needs holds the providers that plugins must serve.
	needs install.Needs
	// pluginsOptional says that the built-ins can serve the sandbox if the clouds' plugins cannot be had.
	pluginsOptional bool
}

// InstallView follows the installation of modules and plugins.
type InstallView interface {
	// Step is told of each step, in a line.
	Step(line string)
	// Downloaded follows a download. total is -1 if it is unknown.
	Downloaded(done, total int64)
}

func (p *Project) newInstallation(view InstallView, upgrade bool) *installation {
	installer := &install.Installer{Dir: p.env.Dir, DataDir: p.dataDir(), Upgrade: upgrade, Say: view.Step, Progress: view.Downloaded}
	return &installation{Project: p, cloud: p.options.Cloud, installer: installer}
}

// InstallModules installs the modules that the configuration calls. With upgrade
// it takes the newest that the constraints allow, whatever is installed.
func (p *Project) InstallModules(ctx context.Context, view InstallView, upgrade bool) hcl.Diagnostics {
	in := p.newInstallation(view, upgrade)
	return inOrder(ctx, in.prepare, in.installModules)
}

// Requirements gives the configuration, with its providers' sources resolved and
// their constraints checked, and the providers of the state's objects.
func (p *Project) Requirements(ctx context.Context) (*config.Config, []addr.Provider, hcl.Diagnostics) {
	in := &installation{Project: p, cloud: p.options.Cloud, installer: &install.Installer{}}
	diags := inOrder(ctx, in.prepare, in.loadInstalled, in.readStateProviders, in.gatherNeeds)
	return in.config, in.inState, diags
}

// LockProviders records in the lock file the checksums of the named providers, or
// of all, for each platform. It says whether that changed the file.
func (p *Project) LockProviders(ctx context.Context, view InstallView, from install.Method, names, platforms []string) (changed bool, diags hcl.Diagnostics) {
	in := p.newInstallation(view, false)
	narrow := func(context.Context) hcl.Diagnostics { return in.narrowNeeds(names) }
	diags = inOrder(ctx, in.prepare, in.loadInstalled, in.peekAtState, in.gatherNeeds, narrow)
	if diags.HasErrors() {
		return false, diags
	}
	in.installer.Settings.Methods = []install.Method{from}
	next, more := in.installer.LockPlatforms(ctx, in.needs, in.lock, platforms)
	diags = append(diags, more...)
	if diags.HasErrors() || next.Equal(in.lock) {
		return false, diags
	}
	return true, append(diags, diag.FromError("Failed to write the dependency lock file", next.Write(p.env.Dir))...)
}

// MirrorProviders downloads the providers' packages into a filesystem mirror.
func (p *Project) MirrorProviders(ctx context.Context, view InstallView, platforms []string, dir string) hcl.Diagnostics {
	in := p.newInstallation(view, false)
	return inOrder(ctx, in.prepare, in.loadInstalled, in.peekAtState, in.gatherNeeds, func(ctx context.Context) hcl.Diagnostics {
		// The CLI configuration may name the very mirror that is being filled.
		in.installer.Settings.Methods = []install.Method{{}}
		return in.installer.Mirror(ctx, in.needs, in.lock, platforms, p.env.Path(dir))
	})
}

// inOrder runs steps up to the first error.
func inOrder(ctx context.Context, steps ...func(context.Context) hcl.Diagnostics) (diags hcl.Diagnostics) {
	for _, next := range steps {
		diags = append(diags, next(ctx)...)
		if diags.HasErrors() {
			break
		}
	}
	return diags
}

func (in *installation) prepare(context.Context) hcl.Diagnostics {
	workspace, workspaceDiags := in.Workspace()
	settings, settingsDiags := install.ReadSettings(in.env)
	lock, lockDiags := install.ReadLock(in.env.Dir)
	in.lock, in.loader = lock, in.newLoader(in.options.Vars, workspace)
	in.loader.Hosts = lock.Providers()
	in.installer.Settings = settings
	return slices.Concat(in.cloud.check(), workspaceDiags, settingsDiags, lockDiags)
}

func (in *installation) loadInstalled(context.Context) (diags hcl.Diagnostics) {
	in.config, diags = in.loader.Load(in.env.Dir)
	if !diags.HasErrors() {
		in.loadTested()
	}
	return diags
}

func (in *installation) installModules(ctx context.Context) (diags hcl.Diagnostics) {
	in.config, diags = in.installer.Modules(ctx, in.loader, in.loadTested)
	return diags
}

// readStateProviders matters for objects whose blocks are gone, and for the
// registry that a source without a host means.
func (in *installation) readStateProviders(ctx context.Context) hcl.Diagnostics {
	in.encryptAs(in.config)
	s, diags := in.openState(ctx, in.config.Module.Backend, StateRequest{})
	if diags.HasErrors() {
		return diags
	}
	in.held = s.State()
	in.inState = providersIn(in.held)
	return append(diags, s.close()...)
}

// peekAtState is readStateProviders for when the backend need not be usable.
func (in *installation) peekAtState(ctx context.Context) hcl.Diagnostics {
	if in.config.Module.Backend == nil || in.cloud.Sandbox {
		_ = in.readStateProviders(ctx)
	}
	return nil
}

func (in *installation) gatherNeeds(ctx context.Context) (diags hcl.Diagnostics) {
	in.config.ResolveHosts(append(in.lock.Providers(), in.inState...))
	in.needs, diags = install.NeedsOf(in.config, in.inState)
	diags = append(diags, in.addTestedNeeds()...)
	in.chooseProviders(in.newRun(ctx, Request{}))
	host, err := plugin.NewHost(plugin.Options{Env: in.env.Vars})
	if err != nil {
		return diag.FromError("Invalid TF_REATTACH_PROVIDERS", err)
	}
	defer host.Close()
	maps.DeleteFunc(in.needs, func(p addr.Provider, _ install.Need) bool { return in.cloud.builtIn(p) || host.Reattached(p) })
	return diags
}

// narrowNeeds keeps only the named providers, if any are named.
func (in *installation) narrowNeeds(names []string) hcl.Diagnostics {
	if len(names) == 0 {
		return nil
	}
	chosen := install.Needs{}
	for _, name := range names {
		named, hostless, err := config.ParseProviderSource(name)
		if err != nil {
			return diag.FromError("Invalid provider argument", err)
		}
		found := false
		for p, need := range in.needs {
			if p == named || hostless && p.Short() == named.Short() {
				chosen[p], found = need, true
			}
		}
		if !found {
			return errorf("Invalid provider argument", "The configuration needs no plugin for %s. \"tenon providers\" lists what it needs.", named.Short())
		}
	}
	in.needs = chosen
	return nil
}
