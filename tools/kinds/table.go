package main

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
)

const indexFile = "index.json"

// group is the file of one API group. Equal lists of fields are stored once.
type group struct {
	Shapes [][]*field         `json:"shapes"`
	Kinds  map[string]details `json:"kinds"`

	numbers map[string]int
}

type details struct {
	Spec    map[string]int    `json:"spec"`
	Status  map[string]int    `json:"status"`
	Exports map[string]string `json:"exports,omitempty"`
}

func (g *group) add(k *kind) {
	d := details{Spec: map[string]int{}, Status: map[string]int{}, Exports: k.exports}
	for _, v := range k.versions {
		d.Spec[v.name], d.Status[v.name] = g.number(k.widened(v)), g.number(v.status)
	}
	g.Kinds[k.Kind] = d
}

// number stores a list of fields, and gives its place in Shapes. The empty list is 0.
func (g *group) number(fields []*field) int {
	if len(fields) == 0 {
		return 0
	}
	var stored []*field
	for _, f := range fields {
		stored = append(stored, g.store(f))
	}
	text, _ := json.Marshal(stored) // They hold only strings and numbers.
	if g.numbers[string(text)] == 0 {
		g.numbers[string(text)] = len(g.Shapes)
		g.Shapes = append(g.Shapes, stored)
	}
	return g.numbers[string(text)]
}

func (g *group) store(f *field) *field {
	if f == nil {
		return nil
	}
	stored := *f
	stored.Shape, stored.Item = g.number(f.fields), g.store(f.Item)
	return &stored
}

func writeTable(path string, kinds []*kind) error {
	var index []entry
	groups, files := map[string]*group{}, map[string]any{}
	for _, k := range kinds {
		if groups[k.Group] == nil {
			groups[k.Group] = &group{Shapes: [][]*field{nil}, Kinds: map[string]details{}, numbers: map[string]int{}}
			files[k.Group+".json"] = groups[k.Group]
		}
		groups[k.Group].add(k)
		index = append(index, k.entry)
	}
	files[indexFile] = index
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file, err := archive.Create(name)
		if err != nil {
			return err
		}
		if err := json.NewEncoder(file).Encode(files[name]); err != nil {
			return err
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return os.WriteFile(path, out.Bytes(), 0o644)
}

// readIndex gives the kinds of an earlier table, or none if there is no such file.
func readIndex(path string) (map[string]entry, error) {
	archive, err := zip.OpenReader(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	text, err := fs.ReadFile(archive, indexFile)
	if err != nil {
		return nil, err
	}
	var index []entry
	if err := json.Unmarshal(text, &index); err != nil {
		return nil, err
	}
	byID := map[string]entry{}
	for _, e := range index {
		byID[e.id()] = e
	}
	return byID, nil
}
