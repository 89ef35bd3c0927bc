package azure

import (
	"maps"
	"slices"

	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// routes are a service's calls that are neither a stored resource's nor one of
// its actions. The key is the method and the path's type, in lower case.
type routes map[string]func(*request, resourceID) (sim.Reply, error)

// serviceKinds lists the kinds of the services that workloads run on and call.
func serviceKinds() []*kind {
	return slices.Concat(vaultKinds(), clusterKinds(), siteKinds(), containerAppKinds(), workspaceKinds(), busKinds(), cosmosKinds(), storageServiceKinds())
}

// serviceRoute finds the handler of a service's own route, or nil.
func (r *request) serviceRoute(id resourceID) func(*request, resourceID) (sim.Reply, error) {
	return r.kinds.routes[r.Method+" "+id.kind]
}

func serviceRoutes() routes {
	all := routes{}
	for _, more := range []routes{rowRoutes(), vaultRoutes(), clusterRoutes(), siteRoutes(), cosmosRoutes()} {
		maps.Copy(all, more)
	}
	return all
}

// actions are the POSTs of a kind, or its views.
type actions = map[string]func(*request, doc) (sim.Reply, error)

// owner is the stored resource that a route's path lies directly below.
func (r *request) owner(id resourceID) (doc, error) {
	k := r.kindOf(id.parent)
	if k == nil {
		return nil, r.Unimplemented()
	}
	rec, err := r.mustLookUp(parseID(id.parent), k)
	if err != nil {
		return nil, err
	}
	return rec.Body, nil
}
