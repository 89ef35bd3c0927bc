package main

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// This file reads hashicorp/go-azure-sdk, which is generated from Microsoft's API
// specifications, for what the extract of shapes lacks: the statuses that a
// client takes, the values of enumerations, and a second API version to compare.

// sdkPackage is one API version of a few types.
type sdkPackage struct {
	home, version string
	ids           map[string]string // the format of each type of ID
	structs       map[string]map[string]sdkField
	enums         map[string][]string
	operations    []sdkOperation
}

// sdkField is a property, under its JSON name.
type sdkField struct {
	goType   string // less any pointer
	required bool
}

type sdkOperation struct {
	method, idType, suffix string
	statuses               []int
	// input and output name the structs of the bodies.
	input, output string
	in            *sdkPackage
}

var (
	idFormat    = regexp.MustCompile(`func \(id \*?(\w+)\) ID\(\) string \{\s*fmtString := "([^"]*)"`)
	structText  = regexp.MustCompile(`(?s)type (\w+) struct \{(.*?)\n\}`)
	fieldText   = regexp.MustCompile("\\w+ +\\*?(\\S+) +`json:\"([^\",]+)(,omitempty)?\"`")
	enumText    = regexp.MustCompile(`(?m)^\t\w+ +(\w+) = "([^"]*)"$`)
	requestText = regexp.MustCompile(`(?s)ctx context.Context, id (?:commonids\.)?(\w+)(?:, input (\w+))?.*?` +
		`ExpectedStatusCodes: \[\]int\{(.*?)\}.*?HttpMethod: +http.Method(\w+).*?Path: +(?:id.ID|fmt.Sprintf\("%s([^"]*)")`)
	outputText = regexp.MustCompile(`\n\tModel +\*(\w+)`)
	statusText = regexp.MustCompile(`Status(\w+)`)

	statusByName = map[string]int{"OK": http.StatusOK, "Created": http.StatusCreated, "Accepted": http.StatusAccepted, "NoContent": http.StatusNoContent}
)

// readSDK gives the operations on each ARM type, by its name in lower case. An
// action counts as a type below its resource's. dir holds go-azure-sdk and go-azure-helpers.
func readSDK(dir string) (map[string][]sdkOperation, error) {
	packages := map[string]*sdkPackage{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		home := filepath.Dir(path)
		wanted := strings.Contains(filepath.ToSlash(home), "/resource-manager/") || filepath.Base(home) == "commonids"
		if err != nil || entry.IsDir() || !wanted || filepath.Ext(path) != ".go" {
			return err
		}
		text, err := os.ReadFile(path)
		if packages[home] == nil {
			packages[home] = &sdkPackage{
				home: home, version: filepath.Base(filepath.Dir(home)),
				ids: map[string]string{}, structs: map[string]map[string]sdkField{}, enums: map[string][]string{},
			}
		}
		packages[home].read(entry.Name(), string(text))
		return err
	})
	common := &sdkPackage{}
	for home, p := range packages {
		if filepath.Base(home) == "commonids" {
			common = p
		}
	}
	byType := map[string][]sdkOperation{}
	for _, p := range packages {
		for _, op := range p.operations {
			format, ok := p.ids[op.idType]
			if !ok {
				format = common.ids[op.idType]
			}
			name := typeOfPath(format + op.suffix)
			byType[name] = append(byType[name], op)
		}
	}
	return byType, err
}

func (p *sdkPackage) read(name, text string) {
	switch prefix, _, _ := strings.Cut(name, "_"); prefix {
	case "constants.go":
		for _, m := range enumText.FindAllStringSubmatch(text, -1) {
			p.enums[m[1]] = append(p.enums[m[1]], m[2])
		}
	case "model":
		for _, m := range structText.FindAllStringSubmatch(text, -1) {
			p.structs[m[1]] = map[string]sdkField{}
			for _, field := range fieldText.FindAllStringSubmatch(m[2], -1) {
				p.structs[m[1]][field[2]] = sdkField{goType: field[1], required: field[3] == ""}
			}
		}
	case "method":
		p.readOperation(text)
	default:
		for _, m := range idFormat.FindAllStringSubmatch(text, -1) {
			p.ids[m[1]] = m[2]
		}
	}
}

func (p *sdkPackage) readOperation(text string) {
	m := requestText.FindStringSubmatch(text)
	if m == nil {
		return
	}
	op := sdkOperation{idType: m[1], input: m[2], method: strings.ToUpper(m[4]), suffix: m[5], in: p}
	for _, status := range statusText.FindAllStringSubmatch(m[3], -1) {
		op.statuses = append(op.statuses, statusByName[status[1]])
	}
	slices.Sort(op.statuses)
	if output := outputText.FindStringSubmatch(text); output != nil {
		op.output = output[1]
	}
	p.operations = append(p.operations, op)
}

// typeOfPath gives the type in lower case, or "" for a path with no provider.
func typeOfPath(path string) string {
	at := strings.LastIndex(path, "/providers/")
	if at < 0 {
		return ""
	}
	parts := strings.Split(strings.ToLower(path[at+len("/providers/"):]), "/")
	name := parts[0]
	for i := 1; i < len(parts); i += 2 {
		name += "/" + parts[i]
	}
	return name
}

// field follows a dotted path from a struct.
func (p *sdkPackage) field(from, path string) (f sdkField, found bool) {
	f.goType = from
	for name := range strings.SplitSeq(path, ".") {
		f, found = p.structs[f.goType][name]
	}
	return f, found
}
