package google

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon-iac/tenon/internal/catalog/apis"
	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// This file serves the standard methods of any collection in the table of APIs.

// serveGeneric answers a call by what the table says about its method. A written
// route may pass a call on to it.
func serveGeneric(r *request) (any, error) {
	m := r.method
	if m == nil {
		return r.serveVerb(r.name, r.verb)
	}
	last := m.Pattern[len(m.Pattern)-1]
	if r.service == compute {
		r.name = r.withComputeName(r.name)
	}
	switch {
	case strings.HasSuffix(kindOf(r.service, r.name), "/operations") && last != "operations" && r.Method == http.MethodGet:
		return getOperation(r)
	case m.Action == "getNamespaced":
		return findTag(r)
	case m.Verb == "iapSettings":
		return serveIAPSettings(r)
	case m.Verb != "":
		return r.serveVerb(r.name, m.Action)
	case last == m.Action || strings.HasSuffix(m.Action, "IamPolicy") || m.Action == "testIamPermissions":
		return r.serveVerb(path.Dir(r.name), m.Action)
	case r.Method == http.MethodDelete:
		return r.serveDelete()
	case r.Method == http.MethodGet && (isList(m) || m.Action == "aggregatedList"):
		return r.serveList()
	case r.Method == http.MethodGet:
		return r.find()
	case isCreate(m):
		return r.serveCreate()
	}
	return r.serveUpdate()
}

// find gives the object that r.name names, as a reader sees it. Every check that
// an object exists goes through here.
func (r *request) find() (doc, error) {
	c := r.class()
	var object doc
	if !r.Get(r.key(r.name), &object) {
		object = r.findGiven(c)
	}
	if object == nil && r.assume() {
		r.Get(r.key(r.name), &object)
	}
	if object == nil {
		return nil, r.missing()
	}
	if c.view != nil {
		c.view(r, object)
	}
	return object, nil
}

// findGiven makes up an object that exists without having been made, or gives nil.
func (r *request) findGiven(c class) doc {
	var object doc
	switch {
	case c.given != nil:
		object = c.given(r)
	case !c.creatable && !c.deletable && r.checkParents() == nil:
		object = doc{}
	}
	if object != nil {
		r.applyDefaults(object, c.defaults)
		r.fillOutputs(c, object, givenOutputs(r.name))
	}
	return object
}

func (r *request) missing() error {
	if r.service == compute {
		return sim.Errorf(http.StatusNotFound, "", "The resource '%s' was not found", r.name)
	}
	return notFound(r.name)
}

// checkParents requires the nearest ancestor of r.name that has to be made.
func (r *request) checkParents() error {
	if r.service == compute && r.part(4) != "" && (r.part(2) == "zones" || r.part(2) == "regions") && r.part(3) != "-" {
		if _, err := r.at(compute, r.prefix(4)).find(); err != nil {
			return invalid("Invalid value for field '%s': '%s'. Unknown %[1]s.", singular(r.part(2)), r.part(3))
		}
	}
	for name := r.collectionName(); strings.LastIndexByte(name, '/') > 0; name = path.Dir(name) {
		parent := r.at(r.service, name)
		if c := parent.class(); c.creatable && c.known && path.Base(name) != "-" && !parent.isCollection() {
			_, err := parent.find()
			return err
		}
	}
	return nil
}

// collectionName is r.name without its ID, which in some collections may hold slashes.
func (r *request) collectionName() string {
	if r.api != nil {
		if get := r.api.Find(http.MethodGet, r.name, ""); get != nil && slices.Contains(get.Pattern, "**") {
			return r.prefix(slices.Index(get.Pattern, "**"))
		}
	}
	return path.Dir(r.name)
}

// isCollection reports whether r.name is a collection and no object.
func (r *request) isCollection() bool {
	if r.api == nil {
		return false
	}
	list, create := r.api.Find(http.MethodGet, r.name, ""), r.api.Find(http.MethodPost, r.name, "")
	return isList(list) || isCreate(create) && create.Pattern[len(create.Pattern)-1] != "*"
}

// sent gives the request's body, and the object in it: the body itself, or the
// field of that shape where the method wraps it.
func (r *request) sent(shape *apis.Shape) (body, object doc, err error) {
	body = doc{}
	if err := r.Decode(&body); err != nil {
		return nil, nil, err
	}
	if body == nil {
		body = doc{}
	}
	if r.method == nil {
		return body, body, nil
	}
	body.respell(r.method.Request)
	wrapper := fieldOfShape(r.method.Request, shape)
	// A wrapper may be missing from the table, where versions of an API differ.
	if one := singular(path.Base(r.name)); wrapper == "" && shape.Field(one) == nil && len(body) == 1 && body.sub(one) != nil {
		return body, body.sub(one), nil
	}
	if r.method.Request == shape || wrapper == "" {
		return body, body, nil
	}
	if body.sub(wrapper) == nil {
		return body, doc{}, nil
	}
	return body, body.sub(wrapper), nil
}

func (r *request) serveCreate() (any, error) {
	named := r.method.Verb == "" && strings.HasPrefix(r.method.Pattern[len(r.method.Pattern)-1], "*") && r.method.Action == "create"
	target := r.at(r.service, r.name)
	if !named {
		target.name += "/*"
	}
	c := target.class()
	body, object, err := r.sent(c.shape)
	if err != nil {
		return nil, err
	}
	if !named {
		id, err := r.chooseID(c, body, object)
		if err != nil {
			return nil, err
		}
		target.name = r.name + "/" + id
	}
	if err := target.insertObject(object); err != nil {
		return nil, err
	}
	return target.answerWrite(object)
}

// insertObject makes the object that r.name names, with every check of a create.
func (r *request) insertObject(object doc) error {
	c := r.class()
	if err := r.checkParents(); err != nil {
		return err
	}
	if r.Has(r.key(r.name)) && !c.upserts {
		return alreadyExists(r.name)
	}
	object.normalize(c.shape)
	if err := r.checkRequired(c, object); err != nil {
		return err
	}
	return r.store(object, nil)
}

// chooseID finds the last part of a new object's name: in a parameter, beside a
// wrapped object, or in the object. Failing those, the server chooses a number.
func (r *request) chooseID(c class, body, object doc) (string, error) {
	if c.id != nil {
		return r.validID(c.id(r, object))
	}
	one := singular(path.Base(r.name))
	for _, name := range append(slices.Sorted(maps.Keys(r.method.Parameters)), one+"Id") {
		if !isIDField(name) {
			continue
		}
		if id := r.param(name); id != "" {
			return r.validID(strings.TrimPrefix(afterCollection(id, path.Base(r.name)), "/"))
		}
	}
	if r.method.Request != c.shape {
		for _, name := range slices.Sorted(maps.Keys(body)) {
			if isIDField(name) && (c.shape.Field(name) == nil || fieldOfShape(r.method.Request, c.shape) != "") && body.str(name) != "" {
				return r.validID(body.str(name))
			}
		}
	}
	fields := []string{one + "Reference." + one + "Id", "name", one + "Id", one + "Name", "id"}
	for _, name := range fields {
		first, _, _ := strings.Cut(name, ".")
		if f := c.shape.Field(first); object.str(name) != "" && (f == nil || !f.OutputOnly || strings.Contains(object.str(name), r.name+"/")) {
			return r.validID(strings.TrimPrefix(afterCollection(object.str(name), path.Base(r.name)), "/"))
		}
	}
	if r.service == compute {
		return "", invalid("Required field 'resource.name' not specified")
	}
	return r.newNumber(), nil
}

// afterCollection cuts a full name down to its ID, and leaves an ID as it is.
func afterCollection(name, collection string) string {
	if at := strings.LastIndex("/"+name, "/"+collection+"/"); at >= 0 {
		return name[at+len(collection):]
	}
	return name
}

func isIDField(name string) bool {
	return name == "id" || strings.HasSuffix(name, "Id") && !slices.Contains([]string{"requestId", "projectId", "parentId", "locationId"}, name)
}

var computeNamePattern = pattern(`^([a-z]([-a-z0-9]{0,61}[a-z0-9])?|[1-9]\d{0,19})$`)

func (r *request) validID(id string) (string, error) {
	switch {
	case id == "" || slices.ContainsFunc(strings.Split(id, "/"), func(part string) bool { return part == "" || part == "." || part == ".." }):
		return "", invalid("The ID %q of the new object in %s is not valid.", id, r.name)
	case r.service == compute && !computeNamePattern().MatchString(id):
		return "", invalid("Invalid value for field 'resource.name': '%s'. Must be a match of regex '[a-z]([-a-z0-9]{0,61}[a-z0-9])?'", id)
	}
	return id, nil
}

// newNumber is a twelve-digit ID that this store has not given out before.
func (r *request) newNumber() string {
	return strconv.FormatInt(700_000_000_000+r.Next("google-id"), 10)
}

func singular(collection string) string {
	for _, ending := range [][2]string{{"ies", "y"}, {"sses", "ss"}, {"xes", "x"}, {"shes", "sh"}, {"ches", "ch"}, {"s", ""}} {
		if stem, ok := strings.CutSuffix(collection, ending[0]); ok {
			return stem + ending[1]
		}
	}
	return collection
}

// checkRequired refuses a new object that lacks a required field. A number or a
// flag may be missing because it is zero, and a name may be in the URL.
func (r *request) checkRequired(c class, object doc) error {
	required := slices.Clone(c.required)
	if c.shape != nil {
		for name, f := range c.shape.Fields {
			zeroable := slices.Contains([]apis.Kind{apis.Bool, apis.Number, apis.Int64}, f.Kind)
			if f.Required && !zeroable && name != "name" && !isIDField(name) && !slices.Contains(c.optional, name) && c.defaults[name] == nil {
				required = append(required, name)
			}
		}
	}
	slices.Sort(required)
	for _, name := range required {
		if !object.has(name) {
			return invalid("Required field '%s' of %s is not specified.", snakeCase(name), r.name)
		}
	}
	return nil
}

// store completes and checks an object, and keeps it under r.name. before is nil
// for a new one.
func (r *request) store(object, before doc) error {
	c := r.class()
	object.normalize(c.shape)
	r.applyDefaults(object, c.defaults)
	r.fillOutputs(c, object, r.newOutputs(before == nil))
	if c.settle != nil {
		if err := c.settle(r, object, before); err != nil {
			return err
		}
	}
	if err := r.linkReferences(c, object, before); err != nil {
		return err
	}
	object.dropInputs(c.shape, c.kept)
	for _, at := range c.hidden {
		object.set(at, nil)
	}
	r.Put(r.key(r.name), object)
	return nil
}

func (r *request) serveUpdate() (any, error) {
	c := r.class()
	body, sent, err := r.sent(c.shape)
	if err != nil {
		return nil, err
	}
	before, err := r.find()
	if err != nil {
		if c.creatable && r.param("allowMissing") != "true" && !body.flag("allowMissing") {
			return nil, err
		}
		if err := r.insertObject(sent); err != nil {
			return nil, err
		}
		return r.answerWrite(sent)
	}
	mask := cmp.Or(r.param("updateMask"), r.param("updateMask.fieldPaths"), r.param("fieldMask"), body.str("updateMask"), body.str("fieldMask"))
	object := r.updated(c.shape, before, sent, mask)
	if err := r.store(object, before); err != nil {
		return nil, err
	}
	return r.answerWrite(object)
}

// updated is what a PUT or PATCH makes of an object.
func (r *request) updated(shape *apis.Shape, before, sent doc, mask string) doc {
	object := before.clone()
	switch {
	case mask == "*" || mask == "" && r.Method == http.MethodPut:
		object = sent
		for name, v := range before {
			if f := shape.Field(name); name == "name" || object[name] == nil && (f != nil && f.OutputOnly || slices.Contains(lastingOutputs, name)) {
				object[name] = v
			}
		}
		return object
	case r.olderStyle():
		object.merge(sent)
	case mask == "":
		maps.Copy(object, sent)
	}
	for at := range strings.SplitSeq(mask, ",") {
		object.copyMasked(sent, shape, strings.TrimSpace(at))
	}
	object.set("name", before["name"])
	return object
}

// olderStyle reports whether the service predates Google's resource-oriented
// design: it has short names, and a PATCH is a JSON merge patch.
func (r *request) olderStyle() bool {
	return slices.Contains([]string{compute, storage, sqlAdmin, dns, bigQuery, "deploymentmanager"}, r.service)
}

func (r *request) serveDelete() (any, error) {
	object, err := r.find()
	if err != nil && r.param("allowMissing") == "true" {
		return r.answerWrite(nil)
	}
	if err != nil {
		return nil, err
	}
	if _, hasForce := r.method.Parameters["force"]; hasForce && r.param("force") != "true" {
		if child := r.firstChild(); child != "" {
			return nil, failedPrecondition("Resource '%s' has nested resources, such as %s. Delete them first, or set force.", r.name, child)
		}
	}
	if err := r.removeObject(object); err != nil {
		return nil, err
	}
	return r.answerWrite(object)
}

// firstChild names an object below r.name that had to be made, or is "".
func (r *request) firstChild() string {
	for _, key := range r.Below(r.key(r.name)) {
		name := strings.TrimPrefix(key, r.key(""))
		if r.at(r.service, name).class().creatable {
			return name
		}
	}
	return ""
}

// removeObject deletes the object that r.name names and all below it, with every
// check of a delete.
func (r *request) removeObject(object doc) error {
	c := r.class()
	if err := r.checkUnused(); err != nil {
		return err
	}
	if c.deleting != nil {
		if err := c.deleting(r, object); err != nil {
			return err
		}
	}
	for _, key := range append(r.Below(r.key(r.name)), r.key(r.name)) {
		r.forgetReferences(key)
	}
	r.DeleteTree(r.key(r.name))
	r.DeleteTree(policyKey(r.service, r.name))
	return nil
}

// answerWrite answers a change to the object that r.name names, in the shape that
// the method has: an operation, the object, a message that holds it, or nothing.
func (r *request) answerWrite(object doc) (any, error) {
	c := r.class()
	if c.view != nil && object != nil {
		c.view(r, object)
	}
	if r.method == nil {
		return object, nil
	}
	response := r.method.Response
	switch wrapper := fieldOfShape(response, c.shape); {
	case response == nil:
		return nil, nil
	case r.isConventional():
		answer := object.clone()
		answer["done"], answer["response"] = true, object
		return answer, nil
	case response == c.shape && object != nil:
		return object, nil
	case isOperation(response):
		return r.startGenericOperation(c.shape, object)
	case wrapper != "" && object != nil:
		return doc{wrapper: object}, nil
	}
	return object.within(response), nil
}

// Served says how the sandbox serves a stored object.
type Served struct {
	// Service is the first label of the API's host, and Name the resource name.
	Service, Name string
	// Behaviour is set if written code simulates the object. Otherwise it is stored
	// generically: its fields are kept, and only the checks of all types apply.
	Behaviour bool
}

// HasBehaviour reports whether written code simulates the object of a name, such
// as projects/p/topics/t in the service pubsub. The object need not exist.
func HasBehaviour(service, name string) bool {
	written := func(candidate route) bool {
		pattern, ok := strings.CutPrefix(candidate.pattern, "DELETE ")
		return ok && matches(pattern, name)
	}
	return rowOf(kindOf(service, name)).behaves || slices.ContainsFunc(services()[service].routes, written)
}

// Objects lists the objects in the store, without policies, operations and indexes.
func Objects(tx *sim.Tx) []Served {
	var objects []Served
	for _, key := range tx.Below("google") {
		service, name, _ := strings.Cut(strings.TrimPrefix(key, "google/"), "/")
		var object any
		if _, written := services()[service]; (written || apis.Has(service)) && tx.Get(key, &object) && asDoc(object) != nil {
			objects = append(objects, Served{service, name, HasBehaviour(service, name)})
		}
	}
	return objects
}

// sameText compares two JSON scalars by how they print, so 5 equals "5".
func sameText(a, b any) bool { return fmt.Sprint(a) == fmt.Sprint(b) }
