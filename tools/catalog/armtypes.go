package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// armShape is one type of the extract of Azure/bicep-types-az. Shapes map
// dotted paths to string, number, bool, list or object.
type armShape struct {
	Name      string
	Located   bool
	Identity  bool
	OnlyName  string `json:"only_name"`
	ShapeOf   string `json:"shape_of"`
	Required  []string
	ReadOnly  map[string]string `json:"read_only"`
	WriteOnly []string          `json:"write_only"`
	Actions   map[string]map[string]string
}

// armType is a line of the table, as internal/catalog/armtypes reads it.
type armType struct {
	Name      string
	Version   string                       `json:",omitempty"`
	Located   bool                         `json:",omitempty"`
	Identity  bool                         `json:",omitempty"`
	OnlyName  string                       `json:",omitempty"`
	Required  []string                     `json:",omitempty"`
	ReadOnly  map[string]string            `json:",omitempty"`
	WriteOnly []string                     `json:",omitempty"`
	Actions   map[string]map[string]string `json:",omitempty"`
}

func generateARMTypes(shapesFile, output string) error {
	var shapes map[string]armShape
	if err := readJSON(shapesFile, &shapes); err != nil {
		return err
	}
	lines, err := armTable(shapes)
	if err != nil {
		return err
	}
	return writeTable(filepath.Join(output, "arm-types.txt.gz"), lines)
}

// armTable gives a sorted line for each type: its name in lower case, a tab, and JSON.
func armTable(shapes map[string]armShape) ([]string, error) {
	if len(shapes) == 0 {
		return nil, errors.New("the data has no ARM types")
	}
	var lines []string
	for _, shape := range shapes {
		if !strings.Contains(shape.Name, "/") || strings.ContainsAny(shape.Name, "\t\n") {
			return nil, fmt.Errorf("%q is not the name of an ARM type", shape.Name)
		}
		row := armType{
			Name: shape.Name, Version: shape.ShapeOf, Located: shape.Located, Identity: shape.Identity, OnlyName: shape.OnlyName,
			Required: shape.Required, ReadOnly: shape.ReadOnly, WriteOnly: shape.WriteOnly, Actions: map[string]map[string]string{},
		}
		for name, answer := range shape.Actions {
			row.Actions[strings.ToLower(name)] = actionShape(answer)
		}
		text, err := json.Marshal(row)
		if err != nil {
			return nil, err
		}
		lines = append(lines, strings.ToLower(shape.Name)+"\t"+string(text))
	}
	slices.Sort(lines)
	return lines, nil
}

// actionShape leaves out the parts that only a failure or a further page has,
// and those that every resource has.
func actionShape(answer map[string]string) map[string]string {
	kept := maps.Clone(answer)
	maps.DeleteFunc(kept, func(path, _ string) bool {
		first, _, _ := strings.Cut(path, ".")
		return first == "error" || first == "nextLink" || first == "systemData"
	})
	return kept
}
