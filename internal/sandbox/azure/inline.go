package azure

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// Some children are also properties of their parent, as a network's subnets are.
// They are stored once, as resources, and the parent's list is a view of them.

// takeInline moves the inline children out of a body that is about to be stored.
func (w *write) takeInline() (map[string][]doc, error) {
	taken := map[string][]doc{}
	for _, collection := range w.kind.inline {
		names := map[string]bool{}
		for _, child := range w.body.docs("properties." + collection) {
			name := strings.ToLower(child.name())
			if name == "" || strings.Contains(name, "/") || names[name] {
				return nil, badRequest("InvalidRequestFormat", "Each of the %s needs a valid name of its own, which '%s' is not.", collection, child.name())
			}
			names[name] = true
			taken[collection] = append(taken[collection], child)
		}
	}
	for _, collection := range slices.Concat(w.kind.inline, w.kind.lists, slices.Collect(maps.Keys(w.kind.usedBy))) {
		w.body.set("properties."+collection, nil)
	}
	return taken, nil
}

// putInline makes a resource's children those that its body listed. As in ARM,
// a PUT that leaves one out deletes it.
func (r *request) putInline(w *write, listed map[string][]doc) error {
	for _, collection := range w.kind.inline {
		for _, child := range r.children(w.id(), lastName(collection)) {
			if slices.ContainsFunc(listed[collection], func(d doc) bool { return d.is("name", child.name()) }) {
				// What it holds is free for another until it is put again below, except its addresses.
				rec := r.load(child.id())
				r.save(rec, slices.DeleteFunc(slices.Clone(rec.Entries), func(key string) bool { return !within(key, entryKey("address")) }))
				continue
			}
			if err := r.mayRemove(child); err != nil {
				return err
			}
			if err := r.remove(child.id()); err != nil {
				return err
			}
		}
	}
	for _, collection := range w.kind.inline {
		for _, child := range listed[collection] {
			if err := r.store(parseID(w.id()+"/"+lastName(collection)+"/"+child.name()), child, w.byService); err != nil {
				return err
			}
		}
	}
	return nil
}

// showInline lists a resource's children among its properties.
func (r *request) showInline(k *kind, body doc) {
	for _, collection := range slices.Concat(k.inline, k.lists) {
		children := r.children(body.id(), lastName(collection))
		for _, child := range children {
			r.complete(r.kindOf(child.id()), child)
		}
		if len(children) > 0 || body.hasHolder("properties."+collection) {
			body.set("properties."+collection, children)
		}
	}
}

// touchParent changes the etag of a resource whose inline child has changed, so
// that a stale copy of it is not put back.
func (r *request) touchParent(child string) {
	id := parseID(child)
	parent := r.kindOf(id.parent)
	if parent != nil && parent.etag && containsFold(parent.inline, path.Base(id.kind)) {
		r.amend(id.parent, func(rec *record) { rec.Body["etag"] = `W/"` + r.NewUUID() + `"` })
	}
}

func lastName(path string) string {
	_, name := splitPath(path)
	return name
}

// partOf finds a named part in the body of its holder, for a client that asks for it as a child.
func partOf(holder *record, id resourceID) *record {
	for _, part := range partsOf(holder.Body) {
		if part.is("id", id.path) {
			return &record{Body: part, Created: holder.Created}
		}
	}
	return nil
}

// partsOf lists the objects in a resource's lists whose IDs are below its own.
func partsOf(resource doc) []doc {
	var parts []doc
	properties := resource.obj("properties")
	for _, collection := range slices.Sorted(maps.Keys(properties)) {
		for _, part := range properties.docs(collection) {
			if part.name() != "" && strings.EqualFold(parseID(part.id()).parent, resource.id()) {
				parts = append(parts, part)
			}
		}
	}
	return parts
}

// bringChildren makes the children that a new resource comes with.
func (r *request) bringChildren(w *write) error {
	if w.old != nil {
		return nil
	}
	for _, below := range slices.Sorted(maps.Keys(w.kind.brings)) {
		id := parseID(w.id() + "/" + below)
		if r.load(id.path) != nil {
			continue
		}
		if err := r.put(id, expand(w.kind.brings[below], w.body, w.created)); err != nil {
			return err
		}
	}
	return nil
}
