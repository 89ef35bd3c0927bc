package project

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/config"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/state"
	"github.com/tenon-iac/tenon/internal/state/backend"
	"github.com/tenon-iac/tenon/internal/state/backend/azurerm"
	"github.com/tenon-iac/tenon/internal/state/backend/gcs"
	httpbackend "github.com/tenon-iac/tenon/internal/state/backend/http"
	"github.com/tenon-iac/tenon/internal/state/backend/local"
	"github.com/tenon-iac/tenon/internal/state/backend/pg"
)

// SandboxHint is a sentence to append where a command finds nothing in the real
// state, for the user who applied with -sandbox and forgot it afterwards.
func (p *Project) SandboxHint() string {
	states, _ := fs.Glob(os.DirFS(p.sandboxPath()), "terraform.tfstate*")
	if p.options.Cloud.Sandbox || states == nil {
		return ""
	}
	return " The sandbox here has a state of its own: add -sandbox to use that."
}

func backendKind(name string, at hcl.Range) (backend.Kind, hcl.Diagnostics) {
	var names []string
	for _, kind := range []backend.Kind{azurerm.Kind(), gcs.Kind(), httpbackend.Kind(), local.Kind(), pg.Kind()} {
		if kind.Name == name {
			return kind, nil
		}
		names = append(names, kind.Name)
	}
	return backend.Kind{}, diag.Errorf(at, "Unsupported backend",
		"tenon has no %q backend.%s It has %q. To move a state to one of them, run \"init -migrate-state\" with OpenTofu or Terraform.",
		name, diag.Suggest(name, slices.Values(names)), names)
}

// backendChoice is a kind of backend with its settings.
type backendChoice struct {
	kind   backend.Kind
	values backend.Values
}

func defaultBackend() backendChoice { return backendChoice{kind: local.Kind()} }

// sandboxBackend is the backend of the sandbox that lies in dir.
func sandboxBackend(dir string) backendChoice {
	path := filepath.Join(dir, "terraform.tfstate")
	return backendChoice{local.Kind(), backend.Values{"path": cty.StringVal(path), "workspace_dir": cty.StringVal(path + ".d")}}
}

func (p *Project) openBackend(c backendChoice) (state.Backend, hcl.Diagnostics) {
	b, err := c.kind.New(c.values, p.env)
	return b, diag.FromError("Invalid backend configuration", err)
}

// readBackendBlock evaluates a backend block, without what -backend-config added.
func readBackendBlock(block *config.Backend) (backendChoice, hcl.Diagnostics) {
	kind, diags := backendKind(block.Type, block.Range)
	if diags.HasErrors() {
		return backendChoice{}, diags
	}
	values := backend.Values{}
	return backendChoice{kind, values}, kind.Read(values, block.Body)
}

func recordedBackend(record *backend.Record) (backendChoice, hcl.Diagnostics) {
	kind, diags := backendKind(record.Type, diag.Nowhere)
	if diags.HasErrors() {
		return backendChoice{}, diags
	}
	values, err := kind.Values(record)
	return backendChoice{kind, values}, diag.FromError("Invalid saved backend configuration", err)
}

func (p *Project) backendRecordPath() string {
	return p.env.Path(filepath.Join(p.dataDir(), "terraform.tfstate"))
}

func (p *Project) readBackendRecord() (*backend.Record, hcl.Diagnostics) {
	record, err := backend.ReadRecord(p.backendRecordPath())
	return record, diag.FromError("Invalid saved backend configuration", err)
}

// chooseBackend returns the backend that init set up for a backend block, which
// may be nil. It refuses if the block has changed since.
func (p *Project) chooseBackend(block *config.Backend) (backendChoice, hcl.Diagnostics) {
	if p.options.Cloud.Sandbox {
		return sandboxBackend(p.sandboxDir), nil
	}
	record, diags := p.readBackendRecord()
	switch {
	case diags.HasErrors() || block == nil && record == nil:
		return defaultBackend(), diags
	case block == nil:
		return backendChoice{}, needsInit(diag.Nowhere, fmt.Sprintf("Unsetting the previously set backend %q", record.Type), true)
	}
	written, diags := readBackendBlock(block)
	switch {
	case diags.HasErrors():
		return backendChoice{}, diags
	case record == nil:
		return backendChoice{}, needsInit(block.Range, fmt.Sprintf("Initial configuration of the requested backend %q", block.Type), false)
	case record.Type != block.Type:
		return backendChoice{}, needsInit(block.Range, fmt.Sprintf("Backend type changed from %q to %q", record.Type, block.Type), true)
	}
	saved, diags := recordedBackend(record)
	if !diags.HasErrors() && !written.kind.Matches(record, written.values) {
		return backendChoice{}, needsInit(block.Range, "Backend configuration block has changed", true)
	}
	return saved, diags
}

func needsInit(at hcl.Range, reason string, changed bool) hcl.Diagnostics {
	advice := `Run "tenon init".`
	if changed {
		advice = `Run "tenon init -migrate-state" to copy the state to its new place, or "tenon init -reconfigure" to use what is there.`
	}
	return diag.Errorf(at, `Backend initialization required, please run "tenon init"`, "Reason: %s.\n\n%s Nothing has been changed.", reason, advice)
}

// storeID identifies the place of a state in a saved plan. Credentials are no
// part of it, so they may change between plan and apply.
func storeID(kind string, store state.Store) string {
	text, _ := json.Marshal([]string{kind, filepath.ToSlash(store.String())})
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

// findBackend reads just enough of the configuration to choose its backend.
func (p *Project) findBackend() (backendChoice, hcl.Diagnostics) {
	if p.options.Cloud.Sandbox {
		return p.chooseBackend(nil)
	}
	if p.options.Paths.In != "" {
		return defaultBackend(), nil
	}
	workspace, diags := p.Workspace()
	if diags.HasErrors() {
		workspace = state.DefaultWorkspace // so that "workspace select" can mend it
	}
	root, diags := p.newLoader(p.options.Vars, workspace).LoadRoot(p.env.Dir)
	if diags.HasErrors() {
		return backendChoice{}, diags
	}
	p.encryptAs(root)
	return p.chooseBackend(root.Module.Backend)
}

func (p *Project) withBackend(use func(backendChoice, state.Backend) hcl.Diagnostics) hcl.Diagnostics {
	choice, diags := p.findBackend()
	if diags.HasErrors() {
		return diags
	}
	b, diags := p.openBackend(choice)
	if diags.HasErrors() {
		return diags
	}
	defer b.Close()
	return use(choice, b)
}
