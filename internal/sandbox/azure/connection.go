package azure

import "net/http"

// connections is the collection in which a target holds its side of each
// private endpoint, and where its owner approves or rejects one.
const connections = "privateEndpointConnections"

func connectionKind(target string) *kind {
	return &kind{
		name: target + "/" + connections, created: http.StatusOK,
		required: []string{linkState + ".status"},
		computed: []string{"properties.privateEndpoint", "properties.groupIds"},
		choices:  map[string][]string{linkState + ".status": {"Approved", "Rejected", "Pending"}},
		admit: func(_ *request, w *write) error {
			if w.old == nil {
				return missing(parseID(w.id()), w.kind)
			}
			return nil
		},
		settle: func(r *request, w *write) error {
			r.setLinkState(w.body, w.body.obj(linkState))
			return nil
		},
		removed: func(r *request, connection doc) error {
			r.setLinkState(connection, doc{"status": "Disconnected", "description": "The connection was removed.", "actionsRequired": "Recreate"})
			return nil
		},
	}
}

func connectionID(endpoint doc) string {
	return linkOf(endpoint).str(linkTarget) + "/" + connections + "/" + endpoint.name() + "." + endpoint.str("properties.resourceGuid")
}

// connect makes the target's side of a new endpoint.
func (r *request) connect(endpoint doc) {
	id, link := parseID(connectionID(endpoint)), linkOf(endpoint)
	if r.load(id.path) != nil || r.load(id.parent) == nil {
		return
	}
	k := r.kinds.named(id.kind)
	r.save(&record{Created: r.Now, Body: doc{
		"id": canonicalID(r.load(id.parent).Body.id(), k, id.name), "name": id.name, "type": k.name,
		"properties": doc{
			"provisioningState": "Succeeded", "privateEndpoint": doc{"id": endpoint.id()},
			"groupIds": link.get("properties.groupIds"), "privateLinkServiceConnectionState": link.get(linkState),
		},
	}}, nil)
}

func (r *request) setLinkState(connection, state doc) {
	r.amend(connection.str("properties.privateEndpoint.id"), func(rec *record) { linkOf(rec.Body).set(linkState, state) })
}

func showConnections(r *request, target doc) {
	target.set("properties."+connections, r.children(target.id(), connections))
}
