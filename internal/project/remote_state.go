package project

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/sandbox"
	"github.com/tenon-iac/tenon/internal/state"
	"github.com/tenon-iac/tenon/internal/state/backend"
)

// readRemoteState serves terraform_remote_state.
func (p *Project) readRemoteState(ctx context.Context, source addr.Instance, backendType string, settings map[string]cty.Value, workspace string) (*state.State, error) {
	locate := realBackend
	if p.options.Cloud.Sandbox {
		locate = p.sandboxCounterpart
	}
	choice, diags := locate(backendType, settings)
	diags = append(diags, checkWorkspaceName(workspace)...)
	if diags.HasErrors() {
		return nil, diags
	}
	ciphers, diags := p.ciphers()
	if diags.HasErrors() {
		return nil, diags
	}
	s, err := p.readStateIn(ctx, choice, workspace, ciphers.Remote(source))
	if errors.Is(err, state.ErrNoKey) {
		err = fmt.Errorf("%w, under remote_state_data_sources", err)
	}
	return s, err
}

func realBackend(backendType string, settings map[string]cty.Value) (backendChoice, hcl.Diagnostics) {
	kind, diags := backendKind(backendType, diag.Nowhere)
	choice := backendChoice{kind, backend.Values{}}
	if diags.HasErrors() {
		return choice, diags
	}
	for name, v := range settings {
		diags = append(diags, kind.Set(choice.values, name, v, diag.Nowhere)...)
	}
	return choice, diags
}

// sandboxCounterpart is the sandbox state of the root module whose real state a backend
// holds. It is always local, and the backend need not be one that tenon has.
func (p *Project) sandboxCounterpart(backendType string, settings map[string]cty.Value) (backendChoice, hcl.Diagnostics) {
	const unavailable = "Remote state is not available in the sandbox"
	var owners map[string]string
	if p.sharedDir() != "" {
		var err error
		owners, err = p.ownersOf(p.placeOf(backendType, settings))
		if err != nil {
			return backendChoice{}, diag.FromError(unavailable, err)
		}
	}
	roots := slices.Sorted(maps.Keys(owners))
	switch {
	case len(roots) == 1:
		return sandboxBackend(owners[roots[0]]), nil
	case len(roots) > 1:
		return backendChoice{}, errorf(unavailable, "These settings fit the backends of several root modules in the shared sandbox: %s. "+
			"Give each the rest of its settings, with \"tenon init -sandbox -backend-config\".", strings.Join(roots, ", "))
	case backendType == "local":
		return p.localCounterpart(settings)
	case p.sharedDir() == "":
		return backendChoice{}, errorf(unavailable, "With -sandbox, tenon never opens a real state, and this data source names the %s backend. "+
			"Set %s to one directory for both root modules, and apply the other with -sandbox first.", backendType, SandboxDirVariable)
	}
	return backendChoice{}, errorf(unavailable, "No root module in the shared sandbox has a %s backend with these settings. Apply it first, with -sandbox and the same %s. "+
		"If its backend block is partial, run \"tenon init -sandbox -backend-config\" there before.", backendType, SandboxDirVariable)
}

// localCounterpart takes the directory that holds a local state for that of its root module.
func (p *Project) localCounterpart(settings map[string]cty.Value) (backendChoice, hcl.Diagnostics) {
	choice, diags := realBackend("local", settings)
	if diags.HasErrors() {
		return choice, diags
	}
	dir := ""
	for _, name := range []string{"workspace_dir", "path"} {
		if path, ok := choice.values[name]; ok {
			dir = filepath.Dir(filepath.Clean(path.AsString()))
		}
	}
	if above := filepath.Dir(filepath.Dir(dir)); sandbox.Dir(above) == dir {
		dir = above
	}
	return sandboxBackend(p.sandboxDirOf(dir)), nil
}

func (p *Project) readStateIn(ctx context.Context, choice backendChoice, workspace string, cipher state.Cipher) (*state.State, error) {
	b, diags := p.openBackend(choice)
	if diags.HasErrors() {
		return nil, diags
	}
	defer b.Close()
	store, err := b.Store(workspace)
	if err != nil {
		return nil, err
	}
	session, err := state.Open(ctx, store, state.Options{JournalDir: p.journalDir(), Cipher: cipher})
	if err != nil {
		return nil, err
	}
	defer session.Close()
	if !session.Existed() {
		return nil, nil
	}
	return session.State(), nil
}
