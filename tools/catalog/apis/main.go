// Apis writes the table of internal/catalog/apis from Google's discovery documents.
// docs/catalog.md says where they come from.
//
//	go run -C tools/catalog ./apis DISCOVERY-DIRECTORY ../../internal/catalog/apis
package main

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: apis DISCOVERY-DIRECTORY OUTPUT-DIRECTORY")
		os.Exit(2)
	}
	if err := generate(os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func generate(dir, output string) error {
	documents, err := readDocuments(dir)
	if err != nil {
		return err
	}
	files := tables(documents)
	if len(files) == 0 {
		return errors.New("no discovery document is of a Google Cloud API")
	}
	packed, err := pack(files)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(output, "google-apis.zip"), packed, 0o644)
}

func readDocuments(dir string) ([]document, error) {
	var documents []document
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, "-api.json") {
			return err
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		var d document
		if err := json.Unmarshal(text, &d); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		documents = append(documents, d)
		return nil
	})
	return documents, err
}

// pack makes an archive with no times in it, so that the same data gives the same file.
func pack(files map[string][]string) ([]byte, error) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	archive.RegisterCompressor(zip.Deflate, func(out io.Writer) (io.WriteCloser, error) {
		return flate.NewWriter(out, flate.BestCompression)
	})
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file, err := archive.Create(name)
		if err != nil {
			return nil, err
		}
		if _, err := io.WriteString(file, strings.Join(files[name], "\n")+"\n"); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return packed.Bytes(), err
}
