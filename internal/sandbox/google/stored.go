package google

import (
	"strings"

	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// object is a stored resource. Its name has its project's ID.
type object struct {
	doc
	service, name, project string
}

// stored reads a resource, or gives nil.
func stored(tx *sim.Tx, service, name string) doc {
	var v any // Some keys below a resource hold no document.
	tx.Get(objectKey(service, name), &v)
	return asDoc(v)
}

// asObject describes the document under a key, if that is a resource in a project.
func asObject(tx *sim.Tx, key string, d doc) (object, bool) {
	rest, _ := strings.CutPrefix(key, "google/")
	service, name, _ := strings.Cut(rest, "/")
	project := ownerOf(tx, service, name)
	if service == "storagetransfer" {
		project = d.str("projectId")
	}
	return object{d, service, name, project}, d != nil && project != ""
}

// ownerOf is the ID of the project that holds a resource, or "" if that is not known.
func ownerOf(tx *sim.Tx, service, name string) (project string) {
	parts := strings.Split(name, "/")
	switch {
	case len(parts) < 2:
	case service == storage && parts[0] == "b":
		tx.Get(numberKey(stored(tx, storage, "b/"+parts[1]).str("projectNumber")), &project)
	case parts[0] == "projects":
		project = parts[1]
	}
	return project
}

// byID rewrites a name, or a link, so that it starts with its project's ID.
func byID(tx *sim.Tx, name string) string {
	at := strings.Index(name, "projects/")
	if at < 0 {
		return name
	}
	parts := strings.Split(name[at:], "/")
	tx.Get(numberKey(parts[1]), &parts[1])
	return strings.Join(parts, "/")
}

// each lists the values at a dotted path in which * stands for every item of a list.
func (d doc) each(path string) []any {
	values := []any{d}
	for step := range strings.SplitSeq(path, ".") {
		var next []any
		for _, v := range values {
			if items, ok := v.([]any); ok && step == "*" {
				next = append(next, items...)
			} else if child := asDoc(v)[step]; child != nil {
				next = append(next, child)
			}
		}
		values = next
	}
	return values
}

// texts is each, for the strings that are not empty.
func (d doc) texts(path string) []string {
	var texts []string
	for _, v := range d.each(path) {
		if text, _ := v.(string); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// docs is each, for the objects.
func (d doc) docs(path string) []doc {
	var docs []doc
	for _, v := range d.each(path) {
		if inner := asDoc(v); inner != nil {
			docs = append(docs, inner)
		}
	}
	return docs
}
