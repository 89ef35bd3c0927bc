package project

import (
	"cmp"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/config"
)

// newLoader prepares to read the configuration, and lets diagnostics quote what it reads.
func (p *Project) newLoader(vars []config.VarArg, workspace string) *config.Loader {
	l := p.unlistedLoader(vars, workspace)
	p.loaders = append(p.loaders, l)
	return l
}

// unlistedLoader makes a loader whose files no diagnostic quotes.
func (p *Project) unlistedLoader(vars []config.VarArg, workspace string) *config.Loader {
	return &config.Loader{
		DataDir: p.dataDir(), StartDir: cmp.Or(p.options.StartDir, p.env.Dir), Workspace: workspace, ShownIn: p.shownIn,
		Inputs: config.Inputs{Environ: p.env.Vars, Args: vars},
	}
}

// Source gives the text of a file that a diagnostic names. It is nil for a file
// that the project has not read, and for one that may hold a secret variable.
func (p *Project) Source(filename string) []byte {
	for _, l := range p.loaders {
		if file := l.Sources()[filename]; file != nil && (p.plainInputs || !isVariableFile(l, filename)) {
			return file.Bytes
		}
	}
	for _, inner := range p.inner {
		if text := inner.Source(filename); text != nil {
			return text
		}
	}
	return nil
}

func isVariableFile(l *config.Loader, filename string) bool {
	return strings.HasSuffix(strings.TrimSuffix(filename, ".json"), ".tfvars") ||
		slices.ContainsFunc(l.Inputs.Args, func(arg config.VarArg) bool { return arg.File && path.Base(arg.Text) == path.Base(filename) })
}

func (r *Run) loadTree() (diags hcl.Diagnostics) {
	r.config, diags = r.loader.Load(r.env.Dir)
	r.plainInputs = !diags.HasErrors() && !slices.ContainsFunc(slices.Collect(maps.Values(r.config.Module.Variables)), isSecret)
	if !diags.HasErrors() && !r.request.MayBeEmpty && len(r.config.Module.Files) == 0 {
		// terraform-exec matches this summary.
		return errorf("No configuration files", "There is no .tf file here. Write one, or name its directory with \"tenon -chdir=DIR\".\n\nAn empty configuration is not taken as a request to destroy everything; that is \"tenon destroy\".")
	}
	return diags
}

// loadInstalled is loadTree without the modules that are not installed, and
// without objections to what only a plan would need.
func (r *Run) loadInstalled() hcl.Diagnostics {
	manifest, _ := config.ReadManifest(r.env.Path(r.dataDir()))
	r.loader.Locate = func(request config.ModuleRequest) (config.ModuleRecord, hcl.Diagnostics) {
		record, _ := manifest.Find(request)
		if record.Dir == "" && r.later != nil {
			record = r.later.installed(request)
		}
		if _, err := os.Stat(r.env.Path(record.Dir)); err != nil {
			return config.ModuleRecord{}, nil
		}
		return record, nil
	}
	r.loader.ReadOnly = true
	diags := r.loadTree()
	if !diags.HasErrors() && len(r.config.Module.Files) == 0 {
		return errorf("No configuration files", "There is no .tf file to check in %s. Name the directory of a root module, as in \"tenon check DIR\".", cmp.Or(r.shownIn, "this directory"))
	}
	return diags
}
