package main

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// table is the versions of an API that share a major number, merged. Where they
// differ, the one that was added first wins.
type table struct {
	methods map[string]string           // lines, by HTTP method and pattern
	shapes  map[string]map[string]field // by the name of the shape, then of the field
}

type field struct{ kind, flags, values string }

func (f field) optional() field {
	f.flags = strings.TrimSuffix(f.flags, "r")
	return f
}

// tables gives the lines of a file for each service and major version, named as
// compute/1. An alpha version counts only where its major number has no other.
//
// A line has fields between tabs. A method's are M, the HTTP method, the path's
// pattern, the last word of its ID, the shapes of its request and response, and
// its query parameters, each followed by ! if it is required. A shape's are S,
// its name, and for each field its name, type, flags and values between spaces.
func tables(documents []document) map[string][]string {
	slices.SortStableFunc(documents, func(a, b document) int {
		return cmp.Or(cmp.Compare(stability(a), stability(b)), cmp.Compare(b.Revision, a.Revision), cmp.Compare(b.Version, a.Version))
	})
	merged := map[string]*table{}
	for _, d := range documents {
		name := d.service() + "/" + d.major()
		if d.service() == "" || d.alpha() && merged[name] != nil {
			continue
		}
		if merged[name] == nil {
			merged[name] = &table{methods: map[string]string{}, shapes: map[string]map[string]field{}}
		}
		merged[name].add(d)
	}
	files := map[string][]string{}
	for name, t := range merged {
		if len(t.methods) > 0 {
			files[name] = t.lines()
		}
	}
	return files
}

func stability(d document) int {
	switch {
	case d.alpha():
		return 2
	case len(d.Version) > len("v1"):
		return 1
	}
	return 0
}

// version adds one document to a table.
type version struct {
	*table
	schemas map[string]*schema
	seen    map[string]bool
}

func (t *table) add(d document) {
	v := version{t, d.Schemas, map[string]bool{}}
	for _, m := range d.allMethods() {
		pattern := m.pattern(d.ServicePath)
		if pattern == "" {
			continue
		}
		route := m.HTTPMethod + "\t" + pattern
		action := m.ID[strings.LastIndexByte(m.ID, '.')+1:]
		line := strings.Join([]string{"M", route, action, v.message(m.Request), v.message(m.Response), queryParameters(m)}, "\t")
		t.methods[route] = cmp.Or(t.methods[route], line)
	}
}

func queryParameters(m method) string {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(m.Parameters)) {
		p := m.Parameters[name]
		switch {
		case p.Location != "query":
		case strings.Contains(p.flags(), "r"):
			names = append(names, name+"!")
		default:
			names = append(names, name)
		}
	}
	return strings.Join(names, " ")
}

// versionPrefix is what some APIs put before the names of their messages.
var versionPrefix = regexp.MustCompile(`^Google\w*?V\d+(p\d+)?((alpha|beta)\d*)?_*`)

// message adds the shape that s refers to, and those that it uses, and gives its name.
func (v version) message(s *schema) string {
	if s == nil || v.schemas[s.Ref] == nil {
		return ""
	}
	name := versionPrefix.ReplaceAllString(s.Ref, ".")
	if !v.seen[s.Ref] {
		v.seen[s.Ref] = true
		v.addShape(name, v.schemas[s.Ref])
	}
	return name
}

func (v version) addShape(name string, s *schema) {
	first := v.shapes[name] == nil
	if first {
		v.shapes[name] = map[string]field{}
	}
	// A field is required only if every version requires it.
	for fieldName, f := range v.shapes[name] {
		if property := s.Properties[fieldName]; property == nil || !strings.Contains(property.flags(), "r") {
			v.shapes[name][fieldName] = f.optional()
		}
	}
	for _, fieldName := range slices.Sorted(maps.Keys(s.Properties)) {
		property := s.Properties[fieldName]
		f := field{v.kind(name+"."+fieldName, property), property.flags(), values(fieldName, property)}
		if !first {
			f = f.optional()
		}
		v.shapes[name][fieldName] = cmp.Or(v.shapes[name][fieldName], f)
	}
}

var scalars = map[string]string{
	"boolean": "b", "integer": "n", "number": "n", "string": "s",
	"int64": "l", "uint64": "l", "google-datetime": "t", "date-time": "t", "byte": "y",
}

// kind is a letter of scalars, e for an enumeration, a for anything, or # and
// the name of a shape. [ before it makes a list of it, and { a map.
func (v version) kind(name string, s *schema) string {
	switch {
	case s.Ref != "" && v.schemas[s.Ref] != nil && v.schemas[s.Ref].AdditionalProperties == nil:
		return "#" + v.message(s)
	case s.Items != nil:
		return "[" + v.kind(name, s.Items)
	case s.AdditionalProperties != nil:
		return "{" + v.kind(name, s.AdditionalProperties)
	case s.Properties != nil:
		v.addShape(name, s)
		return "#" + name
	case s.Enum != nil:
		return "e"
	}
	return cmp.Or(scalars[s.Format], scalars[s.Type], "a")
}

var statePattern = regexp.MustCompile(`(^s|S)(tate|tatus)$`)

// values lists the states that a field can report, or gives the constant of a kind field.
func values(name string, s *schema) string {
	switch {
	case name == "kind" && !strings.Contains(s.Default, " "):
		return s.Default
	case statePattern.MatchString(name):
		return strings.Join(s.Enum, ",")
	}
	return ""
}

func (t *table) lines() []string {
	lines := slices.Sorted(maps.Values(t.methods))
	for _, name := range slices.Sorted(maps.Keys(t.shapes)) {
		line := []string{"S", name}
		for _, fieldName := range slices.Sorted(maps.Keys(t.shapes[name])) {
			f := t.shapes[name][fieldName]
			line = append(line, strings.TrimRight(strings.Join([]string{fieldName, f.kind, f.flags, f.values}, " "), " "))
		}
		lines = append(lines, strings.Join(line, "\t"))
	}
	return lines
}
