package azure

import (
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
	for _, collection := range slices.Concat(w.kind.inline, w.kind.lists) {
		w.body.set("properties."+collection, nil)
	}
	return taken, nil
}

// putInline makes a resource's children those that its body listed. As in ARM,
// a PUT that leaves one out deletes it.
func (r *request) putInline(w *write, listed map[string][]doc) error {
	for _, collection := range w.kind.inline {
		for _, child := range r.children(w.id(), collection) {
			if slices.ContainsFunc(listed[collection], func(d doc) bool { return d.is("name", child.name()) }) {
				r.save(r.load(child.id()), nil) // What it holds is free for another, until it is put again below.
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
			if err := r.store(parseID(w.id()+"/"+collection+"/"+child.name()), child, w.byService); err != nil {
				return err
			}
		}
	}
	return nil
}

// showInline lists a resource's children among its properties.
func (r *request) showInline(k *kind, body doc) {
	for _, collection := range slices.Concat(k.inline, k.lists) {
		children := r.children(body.id(), collection)
		for _, child := range children {
			r.complete(r.kindOf(child.id()), child)
		}
		body.set("properties."+collection, children)
	}
}

// touchParent changes the etag of a resource whose inline child has changed, so
// that a stale copy of it is not put back.
func (r *request) touchParent(child string) {
	id := parseID(child)
	parent := r.kindOf(id.parent)
	_, collection := splitPath(strings.ReplaceAll(id.kind, "/", "."))
	if parent != nil && containsFold(parent.inline, collection) {
		r.amend(id.parent, func(rec *record) { rec.Body["etag"] = `W/"` + r.NewUUID() + `"` })
	}
}
