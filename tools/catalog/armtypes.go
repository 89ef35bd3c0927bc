package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// armShape is one type of the extract of Azure/bicep-types-az. Shapes map
// dotted paths to string, number, bool, list or object.
type armShape struct {
	Name      string
	Located   bool
	OnlyName  string `json:"only_name"`
	ShapeOf   string `json:"shape_of"`
	Required  []string
	ReadOnly  map[string]string `json:"read_only"`
	WriteOnly []string          `json:"write_only"`
	Actions   map[string]map[string]string
}

// armType is a line of the table, as internal/catalog/armtypes reads it.
type armType struct {
	Name          string
	Located       bool                         `json:",omitempty"`
	OnlyName      string                       `json:",omitempty"`
	Required      []string                     `json:",omitempty"`
	RequiredSince string                       `json:",omitempty"`
	ReadOnly      map[string]string            `json:",omitempty"`
	Values        map[string][]string          `json:",omitempty"`
	WriteOnly     []string                     `json:",omitempty"`
	Envelope      []string                     `json:",omitempty"`
	Lists         []string                     `json:",omitempty"`
	Actions       map[string]map[string]string `json:",omitempty"`
	Statuses      map[string][]int             `json:",omitempty"`
}

func generateARMTypes(shapesFile, sdkDir, output string) error {
	var shapes map[string]armShape
	if err := readJSON(shapesFile, &shapes); err != nil {
		return err
	}
	sdk, err := readSDK(sdkDir)
	if err != nil {
		return err
	}
	lines, err := armTable(shapes, sdk)
	if err != nil {
		return err
	}
	return writeTable(filepath.Join(output, "arm-types.txt.gz"), lines)
}

// armTable gives a sorted line for each type: its name in lower case, a tab, and JSON.
func armTable(shapes map[string]armShape, sdk map[string][]sdkOperation) ([]string, error) {
	if len(shapes) == 0 {
		return nil, errors.New("the data has no ARM types")
	}
	actions := map[string][]string{}
	for name := range sdk {
		actions[path.Dir(name)] = append(actions[path.Dir(name)], name)
	}
	var lines []string
	for _, shape := range shapes {
		if !strings.Contains(shape.Name, "/") || strings.ContainsAny(shape.Name, "\t\n") {
			return nil, fmt.Errorf("%q is not the name of an ARM type", shape.Name)
		}
		row := armType{
			Name: shape.Name, RequiredSince: shape.ShapeOf, Located: shape.Located, OnlyName: shape.OnlyName,
			Required: shape.Required, ReadOnly: shape.ReadOnly, WriteOnly: shape.WriteOnly, Actions: map[string]map[string]string{},
			Values: map[string][]string{}, Statuses: map[string][]int{},
		}
		for name, answer := range shape.Actions {
			row.Actions[strings.ToLower(name)] = actionShape(answer)
		}
		key := strings.ToLower(shape.Name)
		// The newest version comes last, and so has the last word.
		for _, op := range slices.SortedFunc(slices.Values(sdk[key]), byVersion) {
			row.learn(op)
		}
		for _, action := range actions[key] {
			for _, op := range sdk[action] {
				if op.method == http.MethodPost && !slices.Contains(op.statuses, http.StatusOK) {
					row.allow(path.Base(action), op.statuses)
				}
			}
		}
		text, err := json.Marshal(row)
		if err != nil {
			return nil, err
		}
		lines = append(lines, key+"\t"+string(text))
	}
	slices.Sort(lines)
	return lines, nil
}

func byVersion(a, b sdkOperation) int {
	return cmp.Or(strings.Compare(a.in.version, b.in.version), strings.Compare(a.in.home, b.in.home), strings.Compare(a.suffix, b.suffix))
}

// learn adds what one of the SDK's operations on the type shows.
func (t *armType) learn(op sdkOperation) {
	switch op.method {
	case http.MethodGet:
		if op.in.structs[op.output]["id"].goType != "" {
			t.learnAnswer(op.in, op.output)
		}
	case http.MethodPut:
		t.Required = slices.DeleteFunc(t.Required, func(path string) bool {
			field, _ := op.in.field(op.input, path)
			return !field.required && path != "location"
		})
		t.RequiredSince = min(t.RequiredSince, op.in.version)
		fallthrough
	case http.MethodPatch, http.MethodDelete:
		t.allow(op.method, op.statuses)
	}
}

// allow keeps the statuses that every version takes, or else the last one's.
func (t *armType) allow(call string, statuses []int) {
	shared := slices.DeleteFunc(slices.Clone(statuses), func(status int) bool { return !slices.Contains(t.Statuses[call], status) })
	if len(shared) == 0 {
		shared = statuses
	}
	t.Statuses[call] = shared
}

func (t *armType) learnAnswer(p *sdkPackage, model string) {
	t.Envelope, t.Lists = nil, nil
	for _, name := range []string{"etag", "location", "systemData", "tags"} {
		if _, ok := p.field(model, name); ok {
			t.Envelope = append(t.Envelope, name)
		}
	}
	for path := range t.ReadOnly {
		field, _ := p.field(model, path)
		if values := p.enums[field.goType]; values != nil && !strings.HasSuffix(path, ".provisioningState") {
			t.Values[path] = values
		}
	}
	properties, _ := p.field(model, "properties")
	for name, field := range p.structs[properties.goType] {
		if strings.HasPrefix(field.goType, "[]") && t.ReadOnly["properties."+name] == "" {
			t.Lists = append(t.Lists, "properties."+name)
		}
	}
	slices.Sort(t.Lists)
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
