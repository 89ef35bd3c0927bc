package project

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/install"
	"github.com/tenon-iac/tenon/internal/render"
)

// InitOptions say what Init sets up, and how.
type InitOptions struct {
	Backend BackendOptions
	// Upgrade takes the newest modules and providers that the constraints allow.
	Upgrade bool
	// SkipModules uses the modules that are installed already.
	SkipModules bool
	// FromModule, if set, is a module to copy into the directory first.
	FromModule string
	// PluginDirs, if any, are the only filesystem mirrors that providers come from.
	PluginDirs []string
	// ReadOnlyLock fails rather than add a provider to the lock file.
	ReadOnlyLock bool
}

// initRun is one run of Init.
type initRun struct {
	*installation
	InitOptions
}

// Init sets up the backend, and installs modules and plugins. If the directory
// holds no configuration, it does nothing and says that it is empty.
func (p *Project) Init(ctx context.Context, view InstallView, o InitOptions) (empty bool, diags hcl.Diagnostics) {
	if o.ReadOnlyLock && o.Upgrade {
		return false, errorf("Conflicting options", "-upgrade changes the lock file, which -lockfile=readonly forbids. Drop one of them.")
	}
	r := &initRun{p.newInstallation(view, o.Upgrade), o}
	diags = inOrder(ctx, r.prepare, r.allowQuestions, r.copyModule, r.loadRootModule)
	if diags.HasErrors() {
		return false, diags
	}
	if len(r.config.Module.Files) == 0 {
		return true, diags
	}
	return false, append(diags, inOrder(ctx, r.setUpBackend, r.setUpModules, r.gatherNeeds, r.setUpProviders)...)
}

func (r *initRun) allowQuestions(ctx context.Context) hcl.Diagnostics {
	r.askEarly(ctx, r.loader)
	return nil
}

func (r *initRun) copyModule(ctx context.Context) hcl.Diagnostics {
	if r.FromModule == "" {
		return nil
	}
	if root, _ := r.loader.LoadRoot(r.env.Dir); len(root.Module.Files) > 0 {
		return errorf("The directory is not empty", "-from-module copies a module into the working directory, which already holds a configuration. Use an empty one.")
	}
	if err := r.installer.CopyModule(ctx, r.FromModule); err != nil {
		return diag.FromError("Failed to copy the module", err)
	}
	// The module may have brought a lock file.
	return r.prepare(ctx)
}

// loadRootModule keeps back the warnings, which loading the whole tree repeats.
func (r *initRun) loadRootModule(context.Context) (diags hcl.Diagnostics) {
	r.config, diags = r.loader.LoadRoot(r.env.Dir)
	if diags.HasErrors() {
		return diags
	}
	return nil
}

func (r *initRun) setUpBackend(ctx context.Context) hcl.Diagnostics {
	if r.cloud.Sandbox {
		return append(r.notePartialPlace(r.config.Module.Backend, r.Backend.Overrides), r.peekAtState(ctx)...)
	}
	if r.Backend.Skip {
		return r.peekAtState(ctx)
	}
	r.encryptAs(r.config)
	diags := r.initBackend(ctx, r.Backend, r.config.Module.Backend)
	if diags.HasErrors() {
		return diags
	}
	return append(diags, r.readStateProviders(ctx)...)
}

func (r *initRun) setUpModules(ctx context.Context) hcl.Diagnostics {
	if r.SkipModules {
		return r.loadInstalled(ctx)
	}
	if len(r.config.Module.Calls) > 0 {
		r.view.Say(render.Bold, "\nInitializing modules...")
	}
	r.loader.Hosts = append(r.lock.Providers(), r.inState...)
	return r.installModules(ctx)
}

func (r *initRun) setUpProviders(ctx context.Context) hcl.Diagnostics {
	r.view.Say(render.Bold, "\nInitializing provider plugins...")
	if len(r.PluginDirs) > 0 {
		r.installer.Settings.Methods = nil
		for _, dir := range r.PluginDirs {
			r.installer.Settings.Methods = append(r.installer.Settings.Methods, install.Method{Path: dir})
		}
	}
	next, diags := r.installProviders(ctx)
	if diags.HasErrors() {
		return diags
	}
	// What is built in or reattached in this run may be a plugin in the next,
	// and a sandbox run cannot see what the real state needs.
	required, _ := install.NeedsOf(r.config, r.inState)
	for p, entry := range r.lock.Entries {
		_, selected := next.Entries[p]
		if _, kept := required[p]; !selected && (kept || r.cloud.Sandbox) {
			next.Entries[p] = entry
		}
	}
	return append(diags, r.saveLock(next)...)
}

// installProviders does without the clouds' plugins if they are optional and cannot be had.
func (r *initRun) installProviders(ctx context.Context) (*install.Lock, hcl.Diagnostics) {
	if why := r.cloud.whyPlugins(); why != "" {
		r.view.Say(render.Plain, "%s So the sandbox will use the plugins.", why)
	}
	next, diags := r.installer.Providers(ctx, r.needs, r.lock)
	if !diags.HasErrors() || !r.pluginsOptional || ctx.Err() != nil {
		return next, diags
	}
	maps.DeleteFunc(r.needs, func(p addr.Provider, _ install.Need) bool { return isCloud(p) })
	next, without := r.installer.Providers(ctx, r.needs, r.lock)
	if without.HasErrors() {
		return next, without
	}
	failure := diags[slices.IndexFunc(diags, func(d *hcl.Diagnostic) bool { return d.Severity == hcl.DiagError })]
	return next, append(without, warnf("The sandbox will use the built-in providers", "A plugin could not be installed: %s", failure.Detail)...)
}

func (r *initRun) saveLock(next *install.Lock) hcl.Diagnostics {
	switch {
	case next.Equal(r.lock):
		return nil
	case r.ReadOnlyLock && !slices.Equal(next.Providers(), r.lock.Providers()):
		return errorf("Provider dependency changes detected", "The configuration needs other providers than %s lists, and -lockfile=readonly forbids changing it. Run \"tenon init\" without that option.", install.LockFile)
	case r.ReadOnlyLock:
		return warnf("Provider lock file not updated", "There are new checksums to record, but -lockfile=readonly forbids it. A package whose checksum is not recorded cannot be run.")
	}
	if err := next.Write(r.env.Dir); err != nil {
		return diag.FromError("Failed to write the dependency lock file", err)
	}
	verb := "updated"
	if len(r.lock.Entries) == 0 {
		verb = "created"
	}
	r.view.Say(render.Plain, "\ntenon has %s %s to record the providers that it selected. Commit it, so that every machine selects the same.", verb, install.LockFile)
	return warnOfOnePlatform(next, r.lock)
}

// warnOfOnePlatform names the new selections for which no signed list gave the
// other platforms' checksums.
func warnOfOnePlatform(next, previous *install.Lock) hcl.Diagnostics {
	var names []string
	for _, p := range next.Providers() {
		if entry := next.Entries[p]; len(entry.Hashes) == 1 && previous.Entries[p].Version != entry.Version {
			names = append(names, p.Short())
		}
	}
	if names == nil {
		return nil
	}
	return warnf("Incomplete lock file information for providers", "The lock file has checksums only for %s of: %s. Add each other platform with \"tenon providers lock -platform=OS_ARCH\", or init will fail there.",
		install.CurrentPlatform, strings.Join(names, ", "))
}
