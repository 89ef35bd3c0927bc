package azure

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-iac/tenon/internal/catalog/azure"
)

// This file holds every type to two rules: what a write refers to must exist,
// and what is in use cannot be deleted.

// reference is an ID in a body, at a path in which lists add nothing.
type reference struct {
	path   string
	target resourceID
}

var (
	// referenceName fits the paths at which a string is an ID that ARM follows.
	referenceName = regexp.MustCompile(`(?i)(ids?|\.scopes|\.targetResourceUri|\.metricResourceUri)$`)
	// freeText fits the parts of a body that are the user's own documents.
	freeText = regexp.MustCompile(`(?i)^\.(tags|id$|identity|managedBy)|\.(parameters|metadata|template|definition|policyRule|settings|protectedSettings|lenses|typeProperties)\.`)
	// allowList fits the paths and types that let a subnet in without joining it.
	allowList = regexp.MustCompile(`(?i)rule|acl|restriction`)
)

// references lists what a body names in this subscription's groups, other than
// the resource that it is part of.
func (w *write) references() []reference {
	var found []reference
	own := topLevel(w.id())
	eachText(w.body, "", func(path, text string) {
		if !within(text, subscriptionID) || !referenceName.MatchString(path) || freeText.MatchString(path) {
			return
		}
		target := parseID(text)
		if target.group == "" || target.name == "" || target.is(azure.ResourceGroup) || within(target.path, own) || w.kind.ignores(path[1:]) {
			return
		}
		found = append(found, reference{path[1:], target})
	})
	return found
}

// ignores reports whether the service takes no notice of an ID at a path.
func (k *kind) ignores(path string) bool {
	for ; path != ""; path, _ = splitPath(path) {
		if k.shape.ReadOnly[path] != "" || slices.Contains(k.computed, path) || slices.Contains(k.unchecked, path) {
			return true
		}
	}
	return false
}

// admitReferences refuses a new reference to what does not exist, and records
// those that keep their targets from being deleted.
func admitReferences(r *request, w *write) error {
	for _, ref := range w.refers {
		holder, found := r.follow(ref.target)
		switch {
		case !found && (w.byService || mentions(w.old, ref.target.path)):
		case !found:
			return badRequest("InvalidResourceReference", "Resource %s referenced by resource %s was not found. "+
				"Please make sure that the referenced resource exists.", ref.target.path, w.id())
		case holder != "" && r.holdsOn(w.kind, ref, holder) && !slices.Contains(w.entries, useKey(holder, w.id())):
			w.use(holder)
		}
	}
	return nil
}

// holdsOn reports whether a reference keeps a stored resource from being deleted.
func (r *request) holdsOn(user *kind, ref reference, stored string) bool {
	k := r.kindOf(stored)
	switch {
	case slices.Contains(user.weak, ref.path):
		return false
	case k.name == azure.Subnet:
		return !allowList.MatchString(ref.path) && !allowList.MatchString(user.name)
	}
	// Any service may hold on to a network's parts. Others are held only by their own.
	return k.inUse != "" && (strings.EqualFold(user.namespace(), k.namespace()) || k.ofNetwork() && !watchers[strings.ToLower(user.namespace())])
}

// watchers are the providers whose resources observe others, and hold on to none.
var watchers = map[string]bool{
	"microsoft.insights": true, "microsoft.alertsmanagement": true, "microsoft.authorization": true, "microsoft.security": true,
	"microsoft.chaos": true, "microsoft.cdn": true, "microsoft.eventgrid": true, "microsoft.maintenance": true,
}

// follow looks for what an ID names, and gives the ID of the stored resource
// that is or holds it. That is empty where the sandbox cannot tell.
func (r *request) follow(id resourceID) (stored string, found bool) {
	k := r.kinds.named(id.kind)
	if k == nil {
		return "", true
	}
	if rec, _ := r.lookUp(id, k); rec != nil {
		return id.path, true
	}
	if !k.nested() {
		return "", false
	}
	stored, found = r.follow(parseID(id.parent))
	if rec := r.load(stored); found && rec != nil && mentions(rec.Body, id.path) {
		return stored, true
	}
	// The network provider names all its parts. Others have parts that are never written.
	return "", found && k.unlisted && !k.ofNetwork()
}

// mentions reports whether a body holds an ID anywhere.
func mentions(body doc, id string) (found bool) {
	eachText(body, "", func(_, text string) { found = found || strings.EqualFold(text, id) })
	return found
}

// checkUnused refuses to delete a resource while one outside it uses it or a part of it.
func (r *request) checkUnused(id string) error {
	for _, key := range append([]string{keyOf(id)}, r.Below(keyOf(id))...) {
		used := strings.TrimPrefix(key, resourcesKey)
		code := r.kindOf(used).inUse
		if code == "" {
			continue
		}
		for _, user := range r.users(used) {
			if !within(user, id) {
				return badRequest(code, "%s cannot be deleted because it is in use by %s.", r.load(used).Body.id(), user)
			}
		}
	}
	return nil
}
