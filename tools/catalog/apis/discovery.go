package main

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// document is the discovery document of one version of an API.
type document struct {
	resource
	Name, Version, Revision, RootURL, ServicePath string
	Schemas                                       map[string]*schema
	Auth                                          struct {
		OAuth2 struct{ Scopes map[string]struct{} }
	}
}

type resource struct {
	Methods   map[string]method
	Resources map[string]resource
}

type method struct {
	ID, HTTPMethod, Path, FlatPath string
	Parameters                     map[string]*schema
	Request, Response              *schema
}

// schema describes a message, a field or a parameter.
type schema struct {
	Ref                         string `json:"$ref"`
	Type, Format, Description   string
	Location, Pattern, Default  string
	ReadOnly, Required          bool
	Enum                        []string
	Items, AdditionalProperties *schema
	Properties                  map[string]*schema
	Annotations                 struct{ Required []string }
}

// service is the first label of the API's host, or "" if it is no Google Cloud API.
func (d document) service() string {
	_, cloud := d.Auth.OAuth2.Scopes["https://www.googleapis.com/auth/cloud-platform"]
	label, ours := strings.CutSuffix(strings.TrimPrefix(d.RootURL, "https://"), ".googleapis.com/")
	if !cloud || !ours || label == "www" {
		return ""
	}
	return label
}

// major is the digit that the version starts with. Compute's beta belongs to v1.
func (d document) major() string {
	if len(d.Version) > 1 && d.Version[0] == 'v' {
		return d.Version[1:2]
	}
	return "1"
}

func (d document) alpha() bool { return strings.Contains(d.Version, "alpha") }

func (r resource) allMethods() []method {
	methods := slices.Collect(maps.Values(r.Methods))
	for _, inner := range r.Resources {
		methods = append(methods, inner.allMethods()...)
	}
	slices.SortFunc(methods, func(a, b method) int { return cmp.Compare(a.ID, b.ID) })
	return methods
}

var (
	// throughVersion is a path up to the names of resources.
	throughVersion = regexp.MustCompile(`^(.*?/)??(v\d\w*|alpha|beta)/(admin/)?`)
	parameter      = regexp.MustCompile(`\{[^}]*\}`)
	plainPattern   = regexp.MustCompile(`^[\w*/:.-]+$`)
	wildcards      = strings.NewReplacer("^", "", "$", "", "[^/]+", "*", ".*", "**", ".+", "**")
)

// pattern is the method's path after the version, with * for a segment and **
// for several. It is "" for a path with no version.
func (m method) pattern(servicePath string) string {
	path := parameter.ReplaceAllStringFunc(m.Path, func(placeholder string) string {
		name, long := strings.CutPrefix(strings.Trim(placeholder, "{}"), "+")
		switch {
		case long && m.Parameters[name] != nil:
			return cmp.Or(wildcards.Replace(m.Parameters[name].Pattern), "**")
		case name == "object":
			return "**"
		}
		return "*"
	})
	// BigQuery marks every parameter as long, though none is.
	if !plainPattern.MatchString(path) || strings.HasPrefix(m.ID, "bigquery.") && !strings.HasSuffix(m.ID, "IamPolicy") {
		path = parameter.ReplaceAllString(cmp.Or(m.FlatPath, m.Path), "*")
	}
	path = servicePath + path
	base := throughVersion.FindString(path)
	if base == "" {
		return ""
	}
	return path[len(base):]
}

// behaviours are the words that a description starts with to say how a field is used.
var behaviours = regexp.MustCompile(`(?i)^(\s*(\[[a-z -]+\]|(output only|input only|required|optional|immutable|identifier|deprecated|unordered list|read-only)[.:]))+`)

// flags has o for output only, i for input only and r for required.
func (s *schema) flags() string {
	words := strings.ToLower(behaviours.FindString(s.Description))
	inserted := slices.ContainsFunc(s.Annotations.Required, func(id string) bool { return strings.HasSuffix(id, ".insert") })
	flags := ""
	if s.ReadOnly || strings.Contains(words, "output") || strings.Contains(words, "read-only") {
		return "o"
	}
	if strings.Contains(words, "input") {
		flags += "i"
	}
	if s.Required || inserted || strings.Contains(words, "required") && !strings.Contains(words, "optional") {
		flags += "r"
	}
	return flags
}
