package project

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/config"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/sandbox"
	"github.com/tenon-iac/tenon/internal/source"
	"github.com/tenon-iac/tenon/internal/state/disk"
)

// This file lets root modules share one simulated cloud, and find each other's states in it.

// SandboxDirVariable names the directory whose sandbox a root module uses in place of its own.
const SandboxDirVariable = "TENON_SANDBOX_DIR"

const (
	// rootsName holds a directory for the state of each root module in a shared sandbox.
	rootsName = "roots"
	// placeName is the file, beside such a state, that says where the real one is.
	placeName = "place.json"
	// partialPlaceName is the file, in the data directory, with what -backend-config gave init.
	partialPlaceName = "sandbox-backend.json"
)

// sharedDir is the absolute directory that SandboxDirVariable names, or "". A relative
// name is meant from where the command was started, whatever -chdir says.
func (p *Project) sharedDir() string {
	dir := p.env.Get(SandboxDirVariable)
	if dir == "" {
		return ""
	}
	if p.options.StartDir != "" && !filepath.IsAbs(dir) {
		dir = filepath.Join(p.options.StartDir, dir)
	}
	return p.env.Abs(dir)
}

// CloudDir holds the simulated objects. It lies below the directory that the user
// names, so that a reset can never delete the user's own files.
func (p *Project) CloudDir() string { return p.env.Path(sandbox.Dir(cmp.Or(p.sharedDir(), "."))) }

// sandboxDirOf holds the sandbox state of the root module in a directory. Both are
// absolute, or relative to the project.
func (p *Project) sandboxDirOf(root string) string {
	if p.sharedDir() == "" {
		return sandbox.Dir(root)
	}
	relative := p.fromShared(root)
	if relative == "." {
		return sandbox.Dir(p.sharedDir())
	}
	name := filepath.Base(withoutLinks(p.env.Abs(root))) + "-" + digest(relative)[:12]
	return filepath.Join(sandbox.Dir(p.sharedDir()), rootsName, name)
}

// fromShared spells a path from the shared directory, so that the two may move together.
func (p *Project) fromShared(path string) string {
	path = withoutLinks(p.env.Abs(path))
	if relative, err := filepath.Rel(withoutLinks(p.sharedDir()), path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

// withoutLinks resolves the symbolic links in as much of an absolute path as exists.
func withoutLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if filepath.Dir(path) == path {
		return path
	}
	return filepath.Join(withoutLinks(filepath.Dir(path)), filepath.Base(path))
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// place says where a real state is. It holds digests, since a setting may hold a password.
type place struct {
	// Root is the root module's directory, from the shared one.
	Root    string            `json:"root,omitempty"`
	Backend string            `json:"backend"`
	Keys    map[string]string `json:"keys"`
}

// placeOf takes the settings that say which state a backend holds, and leaves out the blank ones.
func (p *Project) placeOf(backendType string, settings map[string]cty.Value) place {
	at := place{Backend: backendType, Keys: map[string]string{}}
	for _, key := range placeKeys(backendType, settings) {
		text, _ := plainString(cty.ObjectVal(settings), key)
		if key == "workspaces" {
			name, _ := plainString(settings[key], "name")
			prefix, _ := plainString(settings[key], "prefix")
			text = name + prefix
		}
		if text = strings.TrimSuffix(text, "/"); text != "" && backendType == "local" {
			text = p.fromShared(text)
		}
		if text != "" {
			at.Keys[key] = digest(text)
		}
	}
	return at
}

// placeKeys are stateKeys, for any backend. One that is not listed is known by all its settings.
func placeKeys(backendType string, settings map[string]cty.Value) []string {
	switch {
	case stateKeys[backendType] != nil:
		return stateKeys[backendType]
	case backendType == "remote":
		return []string{"workspaces", "organization", "hostname"}
	}
	return slices.Sorted(maps.Keys(settings))
}

// isReadBy reports whether a terraform_remote_state names this place. The state's own
// name must be the same. The rest may be left open on either side, and must not differ.
func (at place) isReadBy(reader place) bool {
	if at.Backend != reader.Backend {
		return false
	}
	agree := false
	for key, own := range at.Keys {
		if wanted, set := reader.Keys[key]; set && wanted != own {
			return false
		}
		agree = agree || reader.Keys[key] == own
	}
	names := placeKeys(at.Backend, nil)
	return agree && (len(names) == 0 || at.Keys[names[0]] == reader.Keys[names[0]])
}

// settingsIn reads the arguments of a backend's body, and the workspaces block of a remote one.
// It leaves out what cannot be evaluated.
func settingsIn(body hcl.Body) map[string]cty.Value {
	settings := map[string]cty.Value{}
	content, rest, _ := body.PartialContent(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "workspaces"}}})
	for _, block := range content.Blocks {
		settings[block.Type] = cty.ObjectVal(settingsIn(block.Body))
	}
	attributes, _ := rest.JustAttributes()
	for name, attribute := range attributes {
		if v, diags := attribute.Expr.Value(nil); !diags.HasErrors() {
			settings[name] = v
		}
	}
	return settings
}

// notePartialPlace keeps what -backend-config says of a state's place, for an init that opens no backend.
func (p *Project) notePartialPlace(block *config.Backend, overrides []string) hcl.Diagnostics {
	if block == nil || len(overrides) == 0 {
		return nil
	}
	settings := map[string]cty.Value{}
	for _, override := range overrides {
		if name, value, assigns := strings.Cut(override, "="); assigns {
			settings[strings.TrimSpace(name)] = cty.StringVal(value)
		} else if text, err := source.ReadFile(p.env.Path(override), source.MaxFile); err == nil {
			if file, diags := source.Parse(override, text); !diags.HasErrors() {
				maps.Copy(settings, settingsIn(file.Body))
			}
		}
	}
	if block.Type == "local" {
		return nil // Its state is found by the directory that holds it.
	}
	return writePlace(p.env.Path(filepath.Join(p.dataDir(), partialPlaceName)), p.placeOf(block.Type, settings))
}

// notePlace records, in a shared sandbox, where the root module's real state is. The
// backend block says so, with what init was given, with or without -sandbox.
func (r *Run) notePlace() hcl.Diagnostics {
	if !r.cloud.Sandbox || r.sharedDir() == "" {
		return nil
	}
	at := r.placeOf("local", map[string]cty.Value{"path": cty.StringVal("terraform.tfstate")})
	if block := r.config.Module.Backend; block != nil {
		settings := map[string]cty.Value{}
		if record, _ := r.readBackendRecord(); record != nil && record.Type == block.Type {
			for name, raw := range record.Config {
				var text string
				_ = json.Unmarshal(raw, &text) // Only strings say where a state is.
				settings[name] = cty.StringVal(text)
			}
		}
		maps.Copy(settings, settingsIn(block.Body))
		at = r.placeOf(block.Type, settings)
		if partial, err := readPlace(r.env.Path(filepath.Join(r.dataDir(), partialPlaceName))); err == nil && partial.Backend == block.Type {
			maps.Copy(at.Keys, partial.Keys)
		}
	}
	at.Root = r.fromShared(".")
	return writePlace(filepath.Join(r.sandboxPath(), placeName), at)
}

func writePlace(path string, at place) hcl.Diagnostics {
	return diag.FromError("Cannot record where the real state is", writeJSON(path, at))
}

func writeJSON(path string, record any) error {
	data, err := json.Marshal(record)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err == nil {
		err = disk.WriteFile(path, data)
	}
	return err
}

func readPlace(path string) (at place, err error) {
	data, err := source.ReadFile(path, source.MaxFile)
	if err != nil {
		return at, err
	}
	return at, json.Unmarshal(data, &at)
}

// rootDirs lists the directories that may hold the sandbox state of a root module in a shared sandbox.
func (p *Project) rootDirs() []string {
	dirs := []string{p.CloudDir()}
	roots, _ := os.ReadDir(filepath.Join(p.CloudDir(), rootsName)) // There may be none.
	for _, root := range roots {
		dirs = append(dirs, filepath.Join(p.CloudDir(), rootsName, root.Name()))
	}
	return dirs
}

// ownersOf gives the sandbox directories, by root module, of those in the shared
// sandbox whose real state is at a place.
func (p *Project) ownersOf(wanted place) (map[string]string, error) {
	owners := map[string]string{}
	for _, dir := range p.rootDirs() {
		at, err := readPlace(filepath.Join(dir, placeName))
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return nil, fmt.Errorf("%s: %w", filepath.Join(dir, placeName), err)
		case at.isReadBy(wanted):
			owners[at.Root] = dir
		}
	}
	return owners, nil
}
