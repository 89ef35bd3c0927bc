package config

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"golang.org/x/sync/errgroup"

	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/source"
)

// parsedFile is one configuration file.
type parsedFile struct {
	name string
	body hcl.Body
}

// splitName separates a configuration file's extension, which is "" for any
// other file, an editor's hidden copies included.
func splitName(name string) (stem, ext string) {
	if !strings.HasPrefix(name, ".") {
		for _, ext := range []string{".tf", ".tf.json", ".tofu", ".tofu.json"} {
			if stem, ok := strings.CutSuffix(name, ext); ok {
				return stem, ext
			}
		}
	}
	return name, ""
}

func (f parsedFile) isOverride() bool {
	stem, _ := splitName(path.Base(f.name))
	return stem == "override" || strings.HasSuffix(stem, "_override")
}

// sameBase tests for a file's base name, by which a module tells its files apart.
func sameBase(file string) func(string) bool {
	return func(other string) bool { return path.Base(other) == path.Base(file) }
}

// list names a module's files in order. A .tofu file hides the .tf file of the same name.
func (b *builder) list(dir string) ([]string, error) {
	if b.From != nil {
		return b.From.Files[dir].paths(dir), nil
	}
	entries, err := os.ReadDir(onDisk(b.workDir, dir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New(dir + " does not exist")
	}
	present := map[string]bool{}
	for _, entry := range entries {
		present[entry.Name()] = !entry.IsDir()
	}
	var names []string
	for _, entry := range entries {
		stem, ext := splitName(entry.Name())
		hidden := strings.HasPrefix(ext, ".tf") && present[stem+".tofu"+ext[len(".tf"):]]
		if ext != "" && !entry.IsDir() && !hidden {
			names = append(names, path.Join(dir, entry.Name()))
		}
	}
	return names, err
}

func (b *builder) parseAll(names []string) ([]parsedFile, hcl.Diagnostics) {
	parsed := make([]*hcl.File, len(names))
	failures := make([]hcl.Diagnostics, len(names))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range names {
		group.Go(func() error {
			parsed[i], failures[i] = b.parse(name)
			return nil
		})
	}
	_ = group.Wait() // failures are diagnostics
	files := make([]parsedFile, len(names))
	for i, name := range names {
		b.Sources()[b.shown(name)] = parsed[i]
		files[i] = parsedFile{name, parsed[i].Body}
	}
	return files, slices.Concat(failures...)
}

func (b *builder) parse(name string) (*hcl.File, hcl.Diagnostics) {
	if b.From == nil {
		return b.parseFile(b.workDir, name)
	}
	text := b.From.Files[path.Dir(name)][path.Base(name)]
	if file := b.Parsed[b.shown(name)]; file != nil && bytes.Equal(file.Bytes, text) {
		return file, nil
	}
	return source.Parse(b.shown(name), text)
}

// shown is what ranges call a file.
func (l *Loader) shown(name string) string {
	if l.ShownIn == "" || filepath.IsAbs(name) {
		return name
	}
	return path.Join(l.ShownIn, name)
}

// parseFile never returns a nil file.
func (l *Loader) parseFile(workDir, name string) (*hcl.File, hcl.Diagnostics) {
	text, err := source.ReadBytes(onDisk(workDir, name), source.MaxFile)
	if err == nil {
		text, err = source.Transcode(name, text)
	}
	if err != nil {
		return &hcl.File{Body: hcl.EmptyBody()}, diag.Errorf(diag.Nowhere, "Failed to read file", "%s.", err)
	}
	return source.Parse(l.shown(name), text)
}
