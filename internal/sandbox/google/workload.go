package google

import (
	"net/http"
	"path"
	"strings"

	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// These routes are the workloads' side of the services. They decide who may
// call, and keep no messages, log entries or images.

const (
	dockerSuffix  = "-docker.pkg.dev"
	pullArtifacts = "artifactregistry.repositories.downloadArtifacts"
)

func messageRoutes() []route {
	guarded := func(permission string, answer doc) handler {
		return func(r *request) (any, error) {
			if _, err := r.load(r.name); err != nil {
				return nil, err
			}
			return answer, authorize(r.Call, need{permission, []string{"pubsub"}, pubSub, r.name, r.project()})
		}
	}
	return []route{
		{"POST projects/*/topics/*:publish", guarded("pubsub.topics.publish", doc{"messageIds": []string{"1"}})},
		{"POST projects/*/subscriptions/*:pull", guarded("pubsub.subscriptions.consume", doc{})},
		{"POST projects/*/subscriptions/*:acknowledge", guarded("pubsub.subscriptions.consume", doc{})},
	}
}

var logScopes = []string{"logging.write", "logging.admin"}

func logEntryRoutes() []route {
	inProject := func(r *request, permission, name string) (any, error) {
		parts := strings.Split(name, "/")
		if len(parts) < 2 || parts[0] != "projects" {
			return nil, invalid("%q is not the name of a project's log.", name)
		}
		return doc{}, authorize(r.Call, need{permission: permission, scopes: logScopes, name: name, project: parts[1]})
	}
	return []route{
		{"POST entries:write", func(r *request) (any, error) {
			body, err := r.body()
			if err != nil {
				return nil, err
			}
			return inProject(r, "logging.logEntries.create", body.str("logName"))
		}},
		// These two stand for the log router's own calls, which have no public form.
		{"POST projects/*:route", func(r *request) (any, error) { return inProject(r, "logging.logEntries.route", r.name) }},
		{"POST projects/*/locations/*/buckets/*:route", func(r *request) (any, error) { return inProject(r, "logging.buckets.write", r.name) }},
	}
}

func mayCreateObjects(upload func(*request, doc) (any, error)) func(*request, doc) (any, error) {
	return func(r *request, bucket doc) (any, error) {
		project, _ := useProject(r.Tx, bucket.str("projectNumber")) // Used when the bucket was made.
		n := need{"storage.objects.create", []string{"devstorage.read_write", "devstorage.full_control"}, storage, r.prefix(2), project}
		if err := authorize(r.Call, n); err != nil {
			return nil, err
		}
		return upload(r, bucket)
	}
}

// pullImage answers for a manifest in LOCATION-docker.pkg.dev/PROJECT/REPOSITORY.
// Every image is taken to exist.
func pullImage(c *sim.Call) (sim.Reply, error) {
	parts := strings.Split(strings.TrimPrefix(c.Path, "/v2/"), "/")
	if c.Method != http.MethodGet || len(parts) < 5 || parts[len(parts)-2] != "manifests" {
		return sim.Reply{}, c.Unimplemented()
	}
	name := path.Join("projects", parts[0], "locations", strings.TrimSuffix(c.Host, dockerSuffix), "repositories", parts[1])
	if !c.Has(objectKey(artifactRegistry, name)) {
		return sim.Reply{}, notFound(name)
	}
	scopes := []string{"cloud-platform.read-only", "devstorage.read_only", "devstorage.read_write", "devstorage.full_control"}
	return sim.Reply{Body: doc{"schemaVersion": 2}}, authorize(c, need{pullArtifacts, scopes, artifactRegistry, name, parts[0]})
}
