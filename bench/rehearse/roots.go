package main

import (
	"crypto/sha256"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// root is a root module, with the modules that it calls at any depth. Paths are
// relative to the tree, with forward slashes.
type root struct {
	path string
	// dirs holds path and the directories of the local modules.
	dirs []string
	// remote are the sources of the modules that are not in the tree.
	remote []string
	// types are those of the resources and data sources.
	types     []string
	variables []*hclsyntax.Block
}

// module is what one directory's files say.
type module struct {
	calls, remote, types []string
	variables            []*hclsyntax.Block
}

// partOf puts a path in one of two halves, for good.
func partOf(path string) string {
	if sha256.Sum256([]byte(path))[0]%2 == 0 {
		return "tune"
	}
	return "held"
}

// findRoots lists, in order, the directories with .tf files that no other calls.
// It leaves out hidden directories, and configurations with no resource.
func findRoots(tree string) ([]root, error) {
	modules := map[string]*module{}
	err := fs.WalkDir(os.DirFS(tree), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !entry.Type().IsRegular() || path.Ext(name) != ".tf":
			return nil
		}
		dir := path.Dir(name)
		if modules[dir] == nil {
			modules[dir] = &module{}
		}
		return modules[dir].read(filepath.Join(tree, name), dir)
	})
	called := map[string]bool{}
	for _, m := range modules {
		for _, dir := range m.calls {
			called[dir] = true
		}
	}
	var roots []root
	for _, dir := range slices.Sorted(maps.Keys(modules)) {
		r := root{path: dir, variables: modules[dir].variables}
		r.gather(dir, modules)
		if !called[dir] && len(r.types) > 0 {
			roots = append(roots, r)
		}
	}
	return roots, err
}

func (r *root) gather(dir string, modules map[string]*module) {
	m := modules[dir]
	if m == nil || slices.Contains(r.dirs, dir) {
		return
	}
	r.dirs = append(r.dirs, dir)
	r.remote = append(r.remote, m.remote...)
	r.types = append(r.types, m.types...)
	for _, call := range m.calls {
		r.gather(call, modules)
	}
}

// read takes what it can from a file with errors, which init will report.
func (m *module) read(filename, dir string) error {
	text, err := os.ReadFile(filename)
	if err != nil {
		return err
	}
	file, _ := hclsyntax.ParseConfig(text, filename, hcl.InitialPos)
	body, ok := file.Body.(*hclsyntax.Body)
	if !ok {
		return nil
	}
	for _, block := range body.Blocks {
		if len(block.Labels) == 0 {
			continue
		}
		switch block.Type {
		case "resource", "data":
			m.types = append(m.types, block.Labels[0])
		case "variable":
			m.variables = append(m.variables, block)
		case "module":
			source := literal(block.Body.Attributes["source"])
			if strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../") {
				m.calls = append(m.calls, path.Join(dir, source))
			} else {
				m.remote = append(m.remote, source)
			}
		}
	}
	return nil
}

// literal is the text of an argument, or "" if it is absent or no plain string.
func literal(attribute *hclsyntax.Attribute) string {
	if attribute == nil {
		return ""
	}
	v, diags := attribute.Expr.Value(nil)
	if diags.HasErrors() || v.Type() != cty.String || v.IsNull() {
		return ""
	}
	return v.AsString()
}
