package main

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/tenon-iac/tenon/internal/aso"
	"github.com/tenon-iac/tenon/internal/aso/manifest"
	"github.com/tenon-iac/tenon/internal/jsondoc"
)

// mend puts right the slips that ASO's own test of the samples never meets, and
// that a cluster would. That test reads the names of fields in any case, gives
// each object a new name, and takes for its owner the folder's object of that kind.
func mend(files []manifest.File) {
	var documents []map[string]any
	names := map[string][]string{}
	for _, f := range files {
		for _, o := range f.Objects {
			kind, name := kindOf(o.Fields), jsondoc.Text(o.Fields, "metadata", "name")
			if slices.Contains(names[kind], name) {
				name = fmt.Sprint(name, len(names[kind]))
				jsondoc.Patch(o.Fields, "metadata.name", name)
			}
			documents, names[kind] = append(documents, o.Fields), append(names[kind], name)
		}
	}
	for _, d := range documents {
		k := aso.KindByID(kindOf(d))
		if k == nil {
			continue
		}
		respell(k.Spec(path.Base(jsondoc.Text(d, "apiVersion"))), d["spec"])
		owner := jsondoc.Object(jsondoc.At(d, "spec", "owner"))
		candidates := names[k.Owner()]
		if owner["kind"] != nil {
			candidates = names[aso.KindID(jsondoc.Text(owner, "group"), jsondoc.Text(owner, "kind"))]
		}
		if name := jsondoc.Text(owner, "name"); name != "" && len(candidates) > 0 && !slices.Contains(candidates, name) {
			owner["name"] = candidates[0]
		}
	}
}

func kindOf(document map[string]any) string {
	return aso.KindIn(jsondoc.Text(document, "apiVersion"), jsondoc.Text(document, "kind"))
}

// respell gives the names in a value the case that they have in its Field.
func respell(f *aso.Field, v any) {
	if f == nil {
		return
	}
	for _, item := range jsondoc.List(v) {
		respell(f.Item, item)
	}
	fields := jsondoc.Object(v)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		child, value := f.Child(name), fields[name]
		if child == nil {
			respell(f.Item, value)
			continue
		}
		delete(fields, name)
		fields[child.Name] = value
		respell(child, value)
	}
}
