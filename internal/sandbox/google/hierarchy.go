package google

import (
	"cmp"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// The organization and billing account that hold whatever names no other.
const (
	organization   = "organizations/123456789012"
	billingAccount = "billingAccounts/000000-000000-000000"
)

// hierarchyRows are projects, folders, organizations, billing accounts and tags.
func hierarchyRows() map[string]row {
	return map[string]row{
		resourceManager + "/projects": {
			behaves: true, given: givenProject, settle: settleProject, view: viewProject,
			id:    func(_ *request, project doc) string { return project.str("projectId") },
			verbs: withOrgPolicies(map[string]verb{"getAncestry": getAncestry, "move": move, "undelete": undeleteProject}),
		},
		resourceManager + "/folders": {
			id: serverChosen, given: givenFolder, settle: settleFolder, deleting: refuseFullFolder,
			required: []string{"displayName"}, optional: []string{"parent"},
			defaults: doc{"state": "ACTIVE", "lifecycleState": "ACTIVE"},
			verbs:    withOrgPolicies(map[string]verb{"move": move}),
		},
		resourceManager + "/organizations": {
			listed: func(*request) []string { return []string{path.Base(organization)} },
			verbs:  withOrgPolicies(map[string]verb{}),
			defaults: doc{
				"displayName": "tenon.test", "state": "ACTIVE", "lifecycleState": "ACTIVE",
				"directoryCustomerId": "C00000000", "owner.directoryCustomerId": "C00000000",
			},
		},
		resourceManager + "/liens":     {id: serverChosen},
		resourceManager + "/tagKeys":   {id: serverChosen, settle: settleTag, deleting: refuseUsedTag("tagValues", "parent")},
		resourceManager + "/tagValues": {id: serverChosen, settle: settleTag, deleting: refuseUsedTag("tagBindings", "tagValue")},
		resourceManager + "/tagBindings": {
			id: func(r *request, binding doc) string {
				for _, value := range sim.Load[doc](r.Tx, r.Children(r.key("tagValues"))) {
					if value["namespacedName"] == binding["tagValueNamespacedName"] || value["namespacedName"] == binding["tagValue"] {
						binding["tagValue"] = value["name"]
					}
				}
				return url.PathEscape(r.bindingID(binding.str("parent") + "/" + binding.str("tagValue")))
			},
			settle: settleTagBinding, unchecked: []string{"parent"},
		},
		billing + "/billingAccounts": {
			given:    func(*request) doc { return doc{} },
			listed:   func(*request) []string { return []string{path.Base(billingAccount)} },
			defaults: doc{"open": true, "displayName": "My Billing Account", "currencyCode": "USD"},
		},
		billing + "/billingInfo": {
			given: func(r *request) doc {
				if r.Has(objectKey(resourceManager, r.prefix(2))) {
					return doc{} // A project that was made here starts with no account.
				}
				return doc{"billingAccountName": billingAccount}
			},
			view: func(r *request, info doc) {
				info["projectId"], info["billingEnabled"] = r.project(), info.has("billingAccountName")
			},
		},
	}
}

// withOrgPolicies adds the methods that keep organization policies in v1. They are not enforced.
func withOrgPolicies(verbs map[string]verb) map[string]verb {
	keyOf := func(r *request, constraint string) string { return r.sideKey("orgPolicies/" + path.Base(constraint)) }
	verbs["setOrgPolicy"] = func(r *request, _, body doc) (doc, error) {
		policy := body.sub("policy").clone()
		policy["etag"], policy["updateTime"] = newEtag(r.Tx), r.timestamp()
		r.Put(keyOf(r, policy.str("constraint")), []doc{policy})
		return policy, nil
	}
	verbs["getOrgPolicy"] = func(r *request, _, body doc) (doc, error) {
		found := []doc{{"constraint": body["constraint"], "etag": emptyEtag}}
		r.Get(keyOf(r, body.str("constraint")), &found)
		return found[0], nil
	}
	verbs["clearOrgPolicy"] = func(r *request, _, body doc) (doc, error) {
		r.Delete(keyOf(r, body.str("constraint")))
		return doc{}, nil
	}
	return verbs
}

// givenProject stands for a project that the configuration uses and does not make.
func givenProject(r *request) doc {
	return doc{"projectId": r.project(), "displayName": r.project(), "state": "ACTIVE"}
}

// settleProject stores a project in the form of v3, whichever version wrote it.
func settleProject(r *request, project, before doc) error {
	if _, err := useProject(r.Tx, r.project()); err != nil {
		return invalid("The project ID %q must be 6 to 30 lowercase letters, digits and dashes.", r.project())
	}
	if r.api.Major == 1 {
		var sent doc
		if err := r.Decode(&sent); err != nil {
			return err
		}
		project["displayName"] = cmp.Or(sent.str("name"), before.str("name"), r.project())
		if project.has("parent") {
			project["parent"] = project.str("parent.type") + "s/" + project.str("parent.id")
		}
	}
	project["projectId"] = r.project()
	project["state"] = cmp.Or(project.str("lifecycleState"), project.str("state"), "ACTIVE")
	delete(project, "lifecycleState")
	return cmp.Or(project.checkLabels("labels"), r.checkContainer(project.str("parent")))
}

func viewProject(r *request, project doc) {
	if r.api.Major != 1 {
		project["name"] = "projects/" + ProjectNumber(r.project())
		return
	}
	project["name"], project["projectNumber"], project["lifecycleState"] = project["displayName"], ProjectNumber(r.project()), project["state"]
	if collection, id, ok := strings.Cut(project.str("parent"), "/"); ok {
		project["parent"] = doc{"type": singular(collection), "id": id}
	}
	for _, later := range []string{"displayName", "state", "etag", "updateTime"} {
		delete(project, later)
	}
}

// deleteProject marks a project, as Google does. Its ID stays taken.
func deleteProject(r *request) (any, error) {
	project, err := r.find()
	if err != nil {
		return nil, err
	}
	for _, lien := range sim.Load[doc](r.Tx, r.Children(r.key("liens"))) {
		if r.sameParent(lien.str("parent"), r.name) {
			return nil, failedPrecondition("A lien to prevent deletion was placed on the project by %s. Remove the lien to allow deletion.", lien.str("origin"))
		}
	}
	before := project.clone()
	project["lifecycleState"] = "DELETE_REQUESTED"
	if err := r.store(project, before); err != nil {
		return nil, err
	}
	return r.answerWrite(project)
}

func undeleteProject(_ *request, project, _ doc) (doc, error) {
	project["lifecycleState"] = "ACTIVE"
	return nil, nil
}

func move(_ *request, object, body doc) (doc, error) {
	object["parent"] = body["destinationParent"]
	return nil, nil
}

// parentOf is the folder or organization that holds a project or a folder.
func (r *request) parentOf(name string) string {
	var stored doc
	r.Get(objectKey(resourceManager, name), &stored)
	return cmp.Or(stored.str("parent"), organization)
}

// maxDepth is how deep folders may nest.
const maxDepth = 10

func getAncestry(r *request, _, _ doc) (doc, error) {
	var ancestors []any
	for name := r.name; len(ancestors) <= maxDepth+1; name = r.parentOf(name) {
		collection, id, _ := strings.Cut(name, "/")
		ancestors = append(ancestors, doc{"resourceId": doc{"type": singular(collection), "id": id}})
		if collection == "organizations" {
			break
		}
	}
	return doc{"ancestor": ancestors}, nil
}

// givenFolder stands for a folder whose number the sandbox did not give out.
func givenFolder(r *request) doc {
	if isOwnNumber(r.part(1)) {
		return nil
	}
	return doc{"displayName": "folder-" + r.part(1), "parent": organization}
}

func settleFolder(r *request, folder, _ doc) error {
	folder.fill(doc{"parent": r.param("parent")})
	if !strings.HasPrefix(folder.str("parent"), "folders/") && !strings.HasPrefix(folder.str("parent"), "organizations/") {
		return invalid("A folder's parent must be folders/NUMBER or organizations/NUMBER, not %q.", folder.str("parent"))
	}
	for _, other := range sim.Load[doc](r.Tx, r.Children(r.key("folders"))) {
		if other.str("name") != r.name && other.str("parent") == folder.str("parent") && other.str("displayName") == folder.str("displayName") {
			return failedPrecondition("The folder operation violates display name uniqueness within the parent.")
		}
	}
	return r.checkContainer(folder.str("parent"))
}

// checkContainer requires a parent that is a folder to exist.
func (r *request) checkContainer(parent string) error {
	if !strings.HasPrefix(parent, "folders/") || !isOwnNumber(path.Base(parent)) || r.Has(objectKey(resourceManager, parent)) {
		return nil
	}
	return notFound(parent)
}

func refuseFullFolder(r *request, _ doc) error {
	for _, child := range sim.Load[doc](r.Tx, append(r.Children(r.key("folders")), r.Children(r.key("projects"))...)) {
		if child.str("parent") == r.name && child.str("state") == "ACTIVE" {
			return failedPrecondition("The folder %s cannot be deleted, since it holds %s.", r.name, child.str("displayName"))
		}
	}
	return nil
}

// settleTag names a tag key or value within its parent.
func settleTag(r *request, tag, _ doc) error {
	parent := tag.str("parent")
	namespace := path.Base(r.withProjectID(parent))
	if strings.HasPrefix(parent, "tagKeys/") {
		key, err := r.at(resourceManager, parent).find()
		if err != nil {
			return err
		}
		namespace = key.str("namespacedName")
	}
	tag["namespacedName"] = namespace + "/" + tag.str("shortName")
	if strings.HasPrefix(parent, "projects/") {
		id, err := useProject(r.Tx, namespace)
		if err == nil {
			tag["parent"] = "projects/" + ProjectNumber(id)
		}
	}
	for _, other := range sim.Load[doc](r.Tx, r.Children(r.key(r.part(0)))) {
		if other.str("name") != r.name && other.str("namespacedName") == tag.str("namespacedName") {
			return sim.Errorf(http.StatusConflict, "", "A tag with the name %s already exists.", tag.str("namespacedName"))
		}
	}
	return nil
}

func refuseUsedTag(collection, field string) func(*request, doc) error {
	return func(r *request, _ doc) error {
		for _, user := range sim.Load[doc](r.Tx, r.Children(r.key(collection))) {
			if user.str(field) == r.name {
				return failedPrecondition("%s cannot be deleted, since %s uses it.", r.name, user.str("name"))
			}
		}
		return nil
	}
}

// bindingID evens out the slashes of a binding's name, which clients escape in different ways.
func (r *request) bindingID(name string) string {
	return r.withProjectID(strings.TrimLeft(strings.ReplaceAll(name, "%2F", "/"), "/"))
}

func settleTagBinding(r *request, binding, _ doc) error {
	binding["name"] = "tagBindings/" + url.PathEscape(binding.str("parent")) + "/" + binding.str("tagValue")
	if !isOwnNumber(path.Base(binding.str("tagValue"))) {
		return nil
	}
	value, err := r.at(resourceManager, binding.str("tagValue")).find()
	binding.set("tagValueNamespacedName", value["namespacedName"])
	return err
}

// findTag serves the methods that find a tag key or value by its namespaced name.
func findTag(r *request) (any, error) {
	for _, tag := range sim.Load[doc](r.Tx, r.Children(r.key(r.part(0)))) {
		if tag.str("namespacedName") == r.param("name") {
			return tag, nil
		}
	}
	return nil, notFound(r.param("name"))
}

func deleteTagBinding(r *request) (any, error) {
	r.name = "tagBindings/" + url.PathEscape(r.bindingID(strings.TrimPrefix(r.name, "tagBindings/")))
	return serveGeneric(r)
}
