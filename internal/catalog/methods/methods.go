// Package methods knows which method of a Google API an HTTP request calls, and
// which permissions that takes.
//
// tools/catalog generates the table from Google's discovery documents and from
// iann0036/iam-dataset (MIT, Ian Mckay). It is unpacked when it is first asked.
package methods

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/tenon-iac/tenon/internal/catalog"
)

// Method is one method of a Google API, in any of its versions.
type Method struct {
	// ID is its discovery ID, such as pubsub.projects.topics.create.
	ID string
	// Permissions are all that every call needs. It is empty if they are not known.
	Permissions []string
}

var (
	//go:embed google-methods.txt.gz
	packed string

	table = sync.OnceValue(func() []string {
		lines := append(catalog.Unpack(packed), cloudSQL()...)
		slices.Sort(lines)
		return lines
	})
)

// cloudSQL gives lines for the standard methods of Cloud SQL, which the table
// lacks. Each takes the permission of its collection and action.
func cloudSQL() []string {
	var lines []string
	add := func(httpMethod, pattern, collection, action, permission string) {
		lines = append(lines, "sqladmin\t"+httpMethod+"\tsql/*/projects/*/"+pattern+"\tsql."+collection+"."+action+"\tcloudsql."+permission)
	}
	add("GET", "operations/*", "operations", "get", "instances.get")
	for _, pattern := range []string{"instances", "instances/*/databases", "instances/*/users", "instances/*/sslCerts"} {
		collection := pattern[strings.LastIndexByte(pattern, '/')+1:]
		member := pattern + "/*"
		add("POST", pattern, collection, "insert", collection+".create")
		add("GET", pattern, collection, "list", collection+".list")
		add("GET", member, collection, "get", collection+".get")
		if collection == "users" {
			member = pattern // The query names the user.
		}
		add("PUT", member, collection, "update", collection+".update")
		add("PATCH", member, collection, "patch", collection+".update")
		add("DELETE", member, collection, "delete", collection+".delete")
	}
	return lines
}

// corrections replace the table's permissions. For Cloud Storage it also lists
// those that only a call about ACLs, or one that overwrites an object, needs.
var corrections = map[string][]string{
	"cloudbilling.projects.getBillingInfo":             {"resourcemanager.projects.get"},
	"compute.imageFamilyViews.get":                     {"compute.images.getFromFamily"},
	"dataflow.projects.locations.flexTemplates.launch": {"dataflow.jobs.create"},
	"dataflow.projects.locations.templates.create":     {"dataflow.jobs.create"},
	"dataflow.projects.locations.templates.launch":     {"dataflow.jobs.create"},
	"servicenetworking.services.connections.create":    {"servicenetworking.services.addPeering"},
	"servicenetworking.services.connections.patch":     {"servicenetworking.services.addPeering"},
	"storage.anywhereCaches.list":                      {"storage.anywhereCaches.list"},
	"storage.buckets.get":                              {"storage.buckets.get"},
	"storage.buckets.list":                             {"storage.buckets.list"},
	"storage.buckets.patch":                            {"storage.buckets.update"},
	"storage.buckets.update":                           {"storage.buckets.update"},
	"storage.objects.get":                              {"storage.objects.get"},
	"storage.objects.insert":                           {"storage.objects.create"},
	"storage.objects.list":                             {"storage.objects.list"},
}

// Find gives the method that a request calls. The service is the first label of
// the host, such as pubsub, and the path is unescaped and has any API version.
// Of several routes that fit, the one with the most fixed text wins.
func Find(service, httpMethod, path string) (Method, bool) {
	path = strings.Trim(strings.TrimPrefix(path, "/upload/"), "/")
	prefix := service + "\t" + httpMethod + "\t"
	lines := table()
	start, _ := slices.BinarySearch(lines, prefix)
	best, found := -1, ""
	for _, line := range lines[start:] {
		route, ok := strings.CutPrefix(line, prefix)
		if !ok {
			break
		}
		pattern, method, _ := strings.Cut(route, "\t")
		fixed := len(pattern) - strings.Count(pattern, "*")
		if fixed > best && fits(pattern, path) {
			best, found = fixed, method
		}
	}
	id, permissions, ok := strings.Cut(found, "\t")
	if corrected, is := corrections[id]; is {
		return Method{id, slices.Clone(corrected)}, true
	}
	return Method{id, strings.Fields(permissions)}, ok
}

// fits matches a path with a pattern in which * is a segment and a final ** is
// all the rest. Either may be followed by a custom verb, such as :publish.
func fits(pattern, path string) bool {
	pattern, verb, custom := strings.Cut(pattern, ":")
	if custom {
		var ok bool
		path, ok = strings.CutSuffix(path, ":"+verb)
		if !ok {
			return false
		}
	}
	for want := range strings.SplitSeq(pattern, "/") {
		given, rest, _ := strings.Cut(path, "/")
		switch {
		case given == "":
			return false
		case want == "**":
			return true
		case want != "*" && want != given:
			return false
		}
		path = rest
	}
	return path == ""
}
