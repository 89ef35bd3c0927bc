// Package apis knows the methods of Google Cloud's APIs and the shapes of their
// messages.
//
// tools/catalog/apis generates the table from Google's discovery documents. A
// service is unpacked when it is first asked for.
package apis

import (
	"archive/zip"
	_ "embed"
	"io"
	"slices"
	"strings"
	"sync"
)

// API is all the versions of a service that share a major number, such as v1 and v1beta1.
type API struct {
	Service string
	Major   int
	Methods []*Method
}

// Method is one method of an API.
type Method struct {
	HTTP string
	// Pattern is the path after the version, without Verb. In it * stands for a
	// segment and ** for one or more.
	Pattern []string
	// Verb is what follows the colon in a custom method's path.
	Verb string
	// Action is the last word of the method's discovery ID, such as create or setLabels.
	Action string
	// Request and Response are nil where the method has no body.
	Request, Response *Shape
	// Parameters are those of the query. Each says whether it is required.
	Parameters map[string]bool
}

// Shape is a kind of message.
type Shape struct {
	Name   string
	Fields map[string]*Field
}

// Field finds a field by its name, or gives nil. The shape may be nil.
func (s *Shape) Field(name string) *Field {
	if s == nil {
		return nil
	}
	return s.Fields[name]
}

// Field is a field of a message, or the element of a list or map.
type Field struct {
	Kind Kind
	// Shape is set for a Message, and Element for a List or Map.
	Shape   *Shape
	Element *Field

	OutputOnly, InputOnly, Required bool
	// Values are those of an enumeration that reports a state, or the constant
	// of a field named kind.
	Values []string
}

// Kind is the type of a field.
type Kind byte

// The kinds. An Int64 and Bytes are written as strings.
const (
	Any     Kind = 'a'
	Bool    Kind = 'b'
	Bytes   Kind = 'y'
	Enum    Kind = 'e'
	Int64   Kind = 'l'
	List    Kind = '['
	Map     Kind = '{'
	Message Kind = '#'
	Number  Kind = 'n'
	String  Kind = 's'
	Time    Kind = 't'
)

//go:embed google-apis.zip
var packed string

// services opens each service's APIs, the lowest major number first.
var services = sync.OnceValue(func() map[string]func() []*API {
	archive, err := zip.NewReader(strings.NewReader(packed), int64(len(packed)))
	mustBeWhole(err)
	files := map[string][]*zip.File{}
	for _, file := range archive.File {
		service, _, _ := strings.Cut(file.Name, "/")
		files[service] = append(files[service], file)
	}
	openers := map[string]func() []*API{}
	for service, majors := range files {
		openers[service] = sync.OnceValue(func() []*API {
			var all []*API
			for _, file := range majors {
				all = append(all, unpack(service, file))
			}
			return all
		})
	}
	return openers
})

// Has reports whether the table has a service, given as the first label of its
// host. It unpacks nothing.
func Has(service string) bool { return services()[service] != nil }

// Of gives the APIs of a service, the lowest major number first.
func Of(service string) []*API {
	if !Has(service) {
		return nil
	}
	return services()[service]()
}

// Find gives the method that a request calls, or nil. The name is the path after
// the version and before any verb. Of several methods that fit, the one with the
// most fixed segments wins.
func (a *API) Find(httpMethod, name, verb string) *Method {
	segments := strings.Split(name, "/")
	var found *Method
	for _, m := range a.Methods {
		if m.HTTP == httpMethod && m.Verb == verb && fits(m.Pattern, segments) && (found == nil || m.precision() > found.precision()) {
			found = m
		}
	}
	return found
}

func (m *Method) precision() (score int) {
	for _, segment := range m.Pattern {
		switch segment {
		case "**":
		case "*":
			score++
		default:
			score += 100
		}
	}
	return score
}

func fits(pattern, segments []string) bool {
	for i, want := range pattern {
		switch {
		case i >= len(segments):
			return false
		case want == "**":
			for end := len(segments); end > i; end-- {
				if fits(pattern[i+1:], segments[end:]) {
					return true
				}
			}
			return false
		case segments[i] == "" || want != "*" && want != segments[i]:
			return false
		}
	}
	return len(pattern) == len(segments)
}

// mustBeWhole stops at a damaged table, which is a fault of the build.
func mustBeWhole(err error) {
	if err != nil {
		panic("the table of Google's APIs is damaged: " + err.Error())
	}
}

// unpack reads a file in the format that tools/catalog/apis describes.
func unpack(service string, file *zip.File) *API {
	reader, err := file.Open()
	mustBeWhole(err)
	var text strings.Builder
	_, err = io.Copy(&text, reader)
	mustBeWhole(err)

	api := &API{Service: service, Major: int(file.Name[len(file.Name)-1] - '0')}
	known := shapes{}
	for line := range strings.Lines(text.String()) {
		columns := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		if columns[0] == "M" {
			api.Methods = append(api.Methods, known.method(columns[1:]))
			continue
		}
		shape := known.named(columns[1])
		for _, column := range columns[2:] {
			words := append(strings.Split(column, " "), "", "")
			shape.Fields[words[0]] = known.field(words[1], words[2], words[3])
		}
	}
	return api
}

// shapes holds an API's shapes by name while it is read.
type shapes map[string]*Shape

func (known shapes) named(name string) *Shape {
	if known[name] == nil && name != "" {
		known[name] = &Shape{Name: strings.TrimPrefix(name, "."), Fields: map[string]*Field{}}
	}
	return known[name]
}

func (known shapes) method(columns []string) *Method {
	pattern, verb, _ := strings.Cut(columns[1], ":")
	m := &Method{
		HTTP: columns[0], Pattern: strings.Split(pattern, "/"), Verb: verb, Action: columns[2],
		Request: known.named(columns[3]), Response: known.named(columns[4]), Parameters: map[string]bool{},
	}
	for word := range strings.FieldsSeq(columns[5]) {
		name, required := strings.CutSuffix(word, "!")
		m.Parameters[name] = required
	}
	return m
}

func (known shapes) field(kind, flags, values string) *Field {
	f := &Field{
		Kind:       Kind(kind[0]),
		OutputOnly: strings.Contains(flags, "o"), InputOnly: strings.Contains(flags, "i"), Required: strings.Contains(flags, "r"),
	}
	if values != "" {
		f.Values = strings.Split(values, ",")
	}
	switch {
	case f.Kind == Message:
		f.Shape = known.named(kind[1:])
	case slices.Contains([]Kind{List, Map}, f.Kind):
		f.Element = known.field(kind[1:], "", "")
	}
	return f
}
