package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// entry is a kind's row in the index. internal/aso/table.go reads and explains the format.
type entry struct {
	Group     string   `json:"group"`
	Kind      string   `json:"kind"`
	Plural    string   `json:"plural"`
	Type      string   `json:"type"`
	Owner     string   `json:"owner,omitempty"`
	Versions  []string `json:"versions"`
	FixedName string   `json:"fixedName,omitempty"`
	Permanent bool     `json:"permanent,omitempty"`
	HeadOnly  bool     `json:"headOnly,omitempty"`
	Tenant    bool     `json:"tenant,omitempty"`
}

func (e entry) id() string { return e.Kind + "." + e.Group }

type kind struct {
	entry
	versions []*version
	exports  map[string]string
}

type version struct {
	name         string
	spec, status []*field
}

type field struct {
	Name     string   `json:"name,omitempty"`
	Type     string   `json:"type,omitempty"`
	Form     string   `json:"form,omitempty"`
	Wire     *string  `json:"wire,omitempty"`
	Unsent   bool     `json:"unsent,omitempty"`
	Required bool     `json:"required,omitempty"`
	Blank    string   `json:"blank,omitempty"`
	When     []string `json:"when,omitempty"`
	Item     *field   `json:"item,omitempty"`
	Shape    int      `json:"shape,omitempty"`

	fields []*field
}

func (f *field) wire() string {
	if f.Wire == nil {
		return f.Name
	}
	return *f.Wire
}

func named(fields []*field, name string) *field {
	for _, f := range fields {
		if f.Name == name {
			return f
		}
	}
	return nil
}

// dateOf is 20200801preview for v1api20200801preview and for v20200801preview.
func dateOf(version string) string {
	return strings.TrimPrefix(strings.TrimPrefix(version, "v1api"), "v")
}

func newestFirst(a, b *version) int {
	return cmp.Or(strings.Compare(dateOf(b.name), dateOf(a.name)), strings.Compare(b.name, a.name))
}

// absorb adds the one version of other, unless the kind has it already.
func (k *kind) absorb(other *kind) error {
	added := other.versions[0]
	switch {
	case k.Plural == "":
		return fmt.Errorf("the plural is not to be found")
	case slices.ContainsFunc(k.versions, func(v *version) bool { return v.name == added.name }):
		return nil
	case !strings.EqualFold(k.FixedName, other.FixedName):
		return fmt.Errorf("its name is %q, and in other versions %q", other.FixedName, k.FixedName)
	case !strings.EqualFold(k.Type, other.Type) || k.Owner != other.Owner:
		return fmt.Errorf("it is a %s under %s, and in other versions a %s under %s", other.Type, other.Owner, k.Type, k.Owner)
	}
	k.versions = append(k.versions, added)
	k.Permanent = k.Permanent && other.Permanent
	k.HeadOnly = k.HeadOnly || other.HeadOnly
	for name, path := range other.exports {
		k.exports[name] = cmp.Or(k.exports[name], path)
	}
	return nil
}

// orderVersions fills in Versions, with the one that clusters store first. That
// is the earlier table's, or for a new kind its newest that is no preview.
// Clusters hold objects of the earlier table, so nothing of it may go.
func orderVersions(kinds []*kind, earlier map[string]entry) error {
	for _, k := range kinds {
		slices.SortFunc(k.versions, newestFirst)
		for _, v := range k.versions {
			k.Versions = append(k.Versions, v.name)
		}
		first := max(slices.IndexFunc(k.Versions, func(name string) bool { return !strings.HasSuffix(name, "preview") }), 0)
		for _, name := range slices.Backward(earlier[k.id()].Versions) {
			first = slices.Index(k.Versions, name)
			if first < 0 {
				return fmt.Errorf("%s would lose the version %s; also name a release that has it", k.id(), name)
			}
		}
		k.Versions = slices.Concat(k.Versions[first:first+1], k.Versions[:first], k.Versions[first+1:])
		delete(earlier, k.id())
	}
	for id := range earlier {
		return fmt.Errorf("the kind %s would be lost; also name a release that has it", id)
	}
	return nil
}

// widened is a version's spec with the fields that only other versions have. A
// cluster stores all versions in one shape, so an object can hold any of them.
func (k *kind) widened(v *version) []*field {
	fields := v.spec
	for _, other := range k.versions {
		fields = merge(fields, other.spec)
	}
	return fields
}

// merge adds to own what only other has. It changes neither.
func merge(own, other []*field) (all []*field) {
	for _, f := range own {
		all = append(all, mergeField(f, named(other, f.Name)))
	}
	for _, f := range other {
		if named(own, f.Name) == nil {
			borrowed := *f
			borrowed.Required, borrowed.Blank = false, ""
			all = append(all, &borrowed)
		}
	}
	slices.SortFunc(all, func(a, b *field) int { return strings.Compare(a.Name, b.Name) })
	return all
}

func mergeField(own, other *field) *field {
	if own == nil || other == nil || own.Type != other.Type {
		return own
	}
	merged := *own
	merged.fields, merged.Item = merge(own.fields, other.fields), mergeField(own.Item, other.Item)
	return &merged
}
