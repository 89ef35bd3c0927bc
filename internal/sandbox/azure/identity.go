package azure

import (
	"maps"
	"slices"
	"strings"

	"github.com/tenon-iac/tenon/internal/catalog/azure"
)

const (
	systemAssigned = "SystemAssigned"
	userAssigned   = "UserAssigned"

	maxFederatedCredentials = 20
)

var bothIdentities = []string{systemAssigned, userAssigned}

func identityKinds() []*kind {
	return []*kind{{
		name: azure.Identity, tracked: true, stateless: true,
		namePattern: `[a-zA-Z0-9][-\w]{2,127}`, badName: "BadRequest",
		defaults: `{"tags": {}, "properties": {"isolationScope": "None"}}`,
		computed: []string{"properties.principalId", "properties.clientId"},
		admit:    admitUserIdentity,
		show: func(_ *request, body doc) {
			body["id"] = strings.Replace(body.id(), "/resourceGroups/", "/resourcegroups/", 1) // As recorded.
		},
	}, {
		name: azure.Identity + "/federatedIdentityCredentials", stateless: true,
		namePattern: `[a-zA-Z0-9][-\w]{2,119}`, badName: "BadRequest",
		required: []string{"properties.issuer", "properties.subject", "properties.audiences"},
		admit:    admitFederatedCredential,
	}}
}

func admitUserIdentity(r *request, w *write) error {
	w.once("properties.principalId", r.NewUUID)
	w.once("properties.clientId", r.NewUUID)
	w.body.set("properties.tenantId", Tenant)
	r.reserve(w, entryKey("principal", w.body.str("properties.principalId")))
	r.reserve(w, entryKey("client", w.body.str("properties.clientId")))
	return nil
}

func admitFederatedCredential(r *request, w *write) error {
	if len(w.body.strs("properties.audiences")) != 1 {
		return badRequest("BadRequest", "Federated identity credentials must have exactly one audience.")
	}
	siblings := r.children(w.parent.id(), "federatedIdentityCredentials")
	if w.old == nil && len(siblings) >= maxFederatedCredentials {
		return badRequest("BadRequest", "An identity can have at most %d federated identity credentials.", maxFederatedCredentials)
	}
	for _, other := range siblings {
		same := func(path string) bool { return other.str(path) == w.body.str(path) }
		if other.id() != w.id() && same("properties.issuer") && same("properties.subject") {
			return conflict("Conflict", "Issuer and subject combination already exists for this Managed Identity.")
		}
	}
	return nil
}

// admitIdentity checks and completes the identity block of any resource.
func admitIdentity(r *request, w *write) error {
	given := w.body.obj("identity")
	if given == nil || given.is("type", "None") || len(given) == 0 {
		if given != nil && w.kind.identities != nil {
			w.body["identity"] = doc{"type": "None"}
		} else {
			delete(w.body, "identity") // As most services do.
		}
		return nil
	}
	types := strings.Split(strings.ReplaceAll(given.str("type"), " ", ""), ",")
	for _, t := range types {
		if w.kind.identities == nil && !containsFold(bothIdentities, t) {
			return nil // Some services mean something else by an identity.
		}
		if w.kind.identities != nil && !containsFold(w.kind.identities, t) {
			return badRequest("CannotSetResourceIdentity", "Resource type '%s' does not support the identity type '%s'.", w.kind.name, given.str("type"))
		}
	}
	identity := doc{"type": given.str("type")}
	w.body["identity"] = identity
	if containsFold(types, systemAssigned) {
		identity["tenantId"] = Tenant
		identity.set("principalId", w.old.get("identity.principalId"))
		w.once("identity.principalId", r.NewUUID)
		r.reserve(w, entryKey("principal", identity.str("principalId")))
	}
	ids := slices.Sorted(maps.Keys(given.obj("userAssignedIdentities")))
	if containsFold(types, userAssigned) != (len(ids) > 0) {
		return badRequest("MissingIdentityIds", "Identity IDs must be given with the 'UserAssigned' identity type, and only with it.")
	}
	if len(ids) == 0 {
		return nil
	}
	attached, err := r.attachIdentities(ids)
	identity["userAssignedIdentities"] = attached
	return err
}

func (r *request) attachIdentities(ids []string) (doc, error) {
	attached := doc{}
	for _, id := range ids {
		found := r.find(id, azure.Identity)
		if found == nil {
			return nil, badRequest("FailedIdentityOperation", "The user-assigned identity '%s' was not found.", id)
		}
		attached[id] = doc{"principalId": found.str("properties.principalId"), "clientId": found.str("properties.clientId")}
	}
	return attached, nil
}
