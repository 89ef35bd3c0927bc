package azure

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon-iac/tenon/internal/jsondoc"
)

// doc is an open JSON object, so that properties unknown to the sandbox are
// kept. Its methods take dotted paths, and read a missing or mistyped value as
// the zero value.
type doc map[string]any

func asDoc(v any) doc { return jsondoc.As[doc](v) }

// parseDoc reads JSON written in this package.
func parseDoc(text string) doc {
	d := doc{}
	dec := json.NewDecoder(strings.NewReader(text))
	dec.UseNumber()
	if err := dec.Decode(&d); text != "" && err != nil {
		panic(err)
	}
	return d
}

func (d doc) get(path string) any { return jsondoc.Get(d, path) }

func (d doc) has(path string) bool { return d.get(path) != nil }
func (d doc) obj(path string) doc  { return asDoc(d.get(path)) }
func (d doc) id() string           { return d.str("id") }
func (d doc) name() string         { return d.str("name") }

func (d doc) str(path string) string {
	s, _ := d.get(path).(string)
	return s
}

// is compares a string as ARM does, without case.
func (d doc) is(path, value string) bool { return strings.EqualFold(d.str(path), value) }

func (d doc) flag(path string) bool {
	b, _ := d.get(path).(bool)
	return b
}

func (d doc) num(path string) int {
	n, _ := d.get(path).(json.Number)
	i, _ := strconv.Atoi(n.String())
	return i
}

// docs is the objects of a list. Changing one changes d.
func (d doc) docs(path string) []doc {
	if docs, ok := d.get(path).([]doc); ok {
		return docs
	}
	items, _ := d.get(path).([]any)
	docs := []doc{}
	for _, item := range items {
		if object := asDoc(item); object != nil {
			docs = append(docs, object)
		}
	}
	return docs
}

func (d doc) strs(path string) []string {
	if strs, ok := d.get(path).([]string); ok {
		return strs
	}
	items, _ := d.get(path).([]any)
	strs := []string{}
	for _, item := range items {
		s, _ := item.(string)
		strs = append(strs, s)
	}
	return strs
}

// set makes the objects on the way. A nil value removes the property.
func (d doc) set(path string, value any) { jsondoc.Patch(d, path, value) }

// fill adds what d lacks from defaults, at any depth. It refuses a property
// whose JSON type differs from its default's. The defaults under "name[]" are for
// each object of that list, and those under "name?" for that object if d has it.
func (d doc) fill(defaults doc) error {
	for _, key := range slices.Sorted(maps.Keys(defaults)) {
		name, fallback := strings.TrimRight(key, "[]?"), defaults[key]
		if name == key && d[name] == nil {
			d[name] = copyValue(fallback)
			if asDoc(fallback) != nil {
				d[name] = doc{}
			}
		}
		if name == key && reflect.TypeOf(d[name]).Kind() != reflect.TypeOf(fallback).Kind() {
			return badRequest("InvalidRequestContent", "The value of the property '%s' has the wrong type.", name)
		}
		for _, object := range slices.Concat(d.docs(name), []doc{asDoc(d[name])}) {
			if object == nil {
				continue
			}
			if err := object.fill(asDoc(fallback)); err != nil {
				return err
			}
		}
	}
	return nil
}

// merge applies a JSON merge patch. Merging into an empty doc copies the patch
// without its nulls.
func (d doc) merge(patch doc) doc {
	for name, value := range patch {
		switch {
		case value == nil:
			delete(d, name)
		case asDoc(value) != nil && asDoc(d[name]) != nil:
			asDoc(d[name]).merge(asDoc(value))
		default:
			d[name] = copyValue(value)
		}
	}
	return d
}

func (d doc) clone() doc { return doc{}.merge(d) }

func copyValue(value any) any {
	if object := asDoc(value); object != nil {
		return object.clone()
	}
	items, ok := value.([]any)
	if !ok {
		return value
	}
	items = slices.Clone(items)
	for i, item := range items {
		items[i] = copyValue(item)
	}
	return items
}

// sameValue compares JSON values, with strings in any case.
func sameValue(a, b any) bool {
	left, _ := json.Marshal(a) // Both came from JSON.
	right, _ := json.Marshal(b)
	return strings.EqualFold(string(left), string(right))
}

func containsFold(list []string, s string) bool {
	return slices.ContainsFunc(list, func(item string) bool { return strings.EqualFold(item, s) })
}
