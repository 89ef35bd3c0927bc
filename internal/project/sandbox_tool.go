package project

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/sandbox"
)

// This file guards the state of another tool that is pointed at the sandbox.

// Tool is where a Terraform-like command will look for its state.
type Tool struct {
	// Dir is its working directory; "" is the project's.
	Dir string
	// States are the files that its options name, relative to Dir.
	States []string
}

func (t Tool) dir() string { return cmp.Or(t.Dir, ".") }

// toolStates lists the local state files that a tool may use.
func (p *Project) toolStates(t Tool) []string {
	dir := p.env.Path(t.dir())
	paths := []string{filepath.Join(dir, "terraform.tfstate")}
	workspaces, _ := os.ReadDir(filepath.Join(dir, "terraform.tfstate.d")) // There may be none.
	for _, workspace := range workspaces {
		if workspace.IsDir() {
			paths = append(paths, filepath.Join(dir, "terraform.tfstate.d", workspace.Name(), "terraform.tfstate"))
		}
	}
	for _, path := range t.States {
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		paths = append(paths, path)
	}
	return paths
}

// foreignStates takes a state that cannot be read for foreign.
func (p *Project) foreignStates(t Tool) map[string]bool {
	foreign := map[string]bool{}
	for _, path := range p.toolStates(t) {
		if is, err := sandbox.IsForeign(p.CloudDir(), path); is || err != nil {
			foreign[path] = true
		}
	}
	return foreign
}

// CheckTool refuses to point a tool at the sandbox where its state may hold real
// objects, which it would find missing and forget.
func (p *Project) CheckTool(t Tool) hcl.Diagnostics {
	const instead = "Work in a copy of the directory without it, use -sandbox with tenon's own commands, or add -force."
	root, diags := p.newLoader(nil, "default").LoadRoot(p.env.Path(t.dir()))
	if backend := root.Module.Backend; backend != nil {
		return diag.Errorf(backend.Range, "A backend is configured", "Other tools would record simulated objects in it, and forget the real ones. %s", instead)
	}
	if diags.HasErrors() && len(root.Module.Files) > 0 {
		return diags.Extend(errorf("Cannot tell whether a backend is configured", "The configuration has errors. Mend them, or add -force."))
	}
	foreign := p.foreignStates(t)
	for _, path := range p.toolStates(t) {
		if foreign[path] {
			return errorf("The state is not the sandbox's", "%s may record real objects, since \"tenon sandbox exec\" did not leave it so. "+
				"A tool pointed at the sandbox would find them missing, and forget them. %s", path, instead)
		}
	}
	return nil
}

// RunTool calls run, and then records the states that the tool left as the
// sandbox's. One that was foreign before stays so.
func (p *Project) RunTool(t Tool, run func() error) hcl.Diagnostics {
	before := p.foreignStates(t)
	diags := diag.FromError("Cannot run the command", run())
	for _, path := range p.toolStates(t) {
		if !before[path] {
			diags = diags.Extend(diag.FromError("Cannot record the state as the sandbox's", sandbox.Own(p.CloudDir(), path)))
		}
	}
	return diags
}
