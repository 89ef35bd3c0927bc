package azure

import (
	"net/http"
	"path"

	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// Some services keep a document at a path below a resource, with no name or ID of
// its own, such as a connection's sharedkey. It lives in the resource's record.

// isDocument reports whether a call on a path with no name is about such a document.
func (r *request) isDocument(id resourceID, k *kind) bool {
	holder, name := r.kindOf(id.parent), path.Base(id.kind)
	switch {
	case holder == nil || holder.views[name] != nil && r.Method == http.MethodGet:
		return false
	case holder.documents[name] != "":
		return true
	case !k.unlisted:
		return false
	}
	rec := r.load(id.parent)
	return rec != nil && (r.Method != http.MethodGet || rec.Documents[name] != nil)
}

func (r *request) serveDocument(id resourceID) (sim.Reply, error) {
	holder, name := r.kindOf(id.parent), path.Base(id.kind)
	rec, err := r.mustLookUp(parseID(id.parent), holder)
	if err != nil {
		return sim.Reply{}, err
	}
	content := expand(holder.documents[name], rec.Body, rec.Created)
	if r.Method == http.MethodGet || r.Method == http.MethodPatch {
		content.merge(rec.Documents[name])
	}
	if r.Method == http.MethodGet {
		return sim.OK(content)
	}
	var sent doc
	if err := r.Decode(&sent); err != nil {
		return sim.Reply{}, err
	}
	r.keep(id.parent, name, content.merge(sent))
	return sim.OK(content)
}

// keep stores a document beside a resource's body.
func (r *request) keep(id, name string, content doc) {
	r.amend(id, func(rec *record) { rec.keep(name, content) })
}

func (rec *record) keep(name string, content doc) {
	if rec.Documents == nil {
		rec.Documents = map[string]doc{}
	}
	rec.Documents[name] = content
}

// keepCarried is a settle that keeps the one document that admit took out of the body.
func keepCarried(name string) func(*request, *write) error {
	return func(r *request, w *write) error {
		if len(w.carried) == 1 {
			r.keep(w.id(), name, w.carried[0])
		}
		return nil
	}
}

// answerKept is an action that answers with a kept document.
func answerKept(name string) func(*request, doc) (sim.Reply, error) {
	return func(r *request, resource doc) (sim.Reply, error) {
		return sim.OK(r.load(resource.id()).Documents[name].clone())
	}
}
