package azure

import (
	"net/http"
	"slices"
	"strings"

	"github.com/tenon-iac/tenon/internal/catalog/armtypes"
	"github.com/tenon-iac/tenon/internal/catalog/azure"
	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

func groupKinds() []*kind {
	return []*kind{{
		name: azure.ResourceGroup, tracked: true, writes: atOnce, slowDelete: true,
		namePattern: `[-\pL\pN_.()]{0,89}[-\pL\pN_()]`, badName: "InvalidResourceGroup",
		guard: guardGroup,
	}}
}

// guardGroup keeps a group whose subnets are used from outside it.
func guardGroup(r *request, group doc) error {
	for _, subnet := range r.bodies(r.keysBelow(group.id(), func(id resourceID) bool { return id.is(azure.Subnet) })) {
		for _, user := range r.users(subnet.id()) {
			if !within(user, group.id()) {
				return conflict("ResourceGroupDeletionBlocked", "Deletion of resource group '%s' failed: the subnet %s is in use by %s.", group.name(), subnet.id(), user)
			}
		}
	}
	return nil
}

// scopeRoute finds the handler of what is not a stored resource.
func (r *request) scopeRoute(id resourceID) func(*request, resourceID) (sim.Reply, error) {
	_, rest, _ := strings.Cut(id.kind, "/")
	switch {
	case r.Method == http.MethodPost && rest == "register":
		return serveRegistration
	case r.Method != http.MethodGet:
		return nil
	case rest == "operations" && id.name != "":
		return serveOperationStatus
	case rest == "operationresults":
		return serveOperationResult
	}
	return map[string]func(*request, resourceID) (sim.Reply, error){
		"subscriptions":                                openToAll(serveSubscription),
		"subscriptions/providers":                      openToAll(serveProviders),
		"subscriptions/locations":                      openToAll(serveLocations),
		"subscriptions/resources":                      serveContents,
		"microsoft.resources/resourcegroups/resources": serveContents,
	}[id.kind]
}

// openToAll serves what describes the subscription, and refuses no caller. Its
// action still belongs in a role, at any scope.
func openToAll(serve func(*request, resourceID) (sim.Reply, error)) func(*request, resourceID) (sim.Reply, error) {
	return func(r *request, id resourceID) (sim.Reply, error) {
		r.note(controlPlane, r.actionOn(id), "")
		return serve(r, id)
	}
}

func serveRegistration(r *request, id resourceID) (sim.Reply, error) {
	if err := r.authorize(id); err != nil {
		return sim.Reply{}, err
	}
	namespace, _, _ := strings.Cut(id.kind, "/")
	return sim.OK(providerView(namespace))
}

func serveSubscription(_ *request, id resourceID) (sim.Reply, error) {
	subscription := doc{
		"id": subscriptionID, "subscriptionId": Subscription, "tenantId": Tenant,
		"displayName": "tenon sandbox", "state": "Enabled",
	}
	if id.name == "" {
		return sim.OK(doc{"value": []doc{subscription}})
	}
	return sim.OK(subscription)
}

// providerView says that every namespace is registered, so that no client waits
// to register one.
func providerView(namespace string) doc {
	return doc{"id": subscriptionID + "/providers/" + namespace, "namespace": namespace, "registrationState": "Registered"}
}

func serveProviders(r *request, id resourceID) (sim.Reply, error) {
	if id.name != "" {
		return sim.OK(providerView(id.name))
	}
	var namespaces []string
	for _, name := range armtypes.Names() {
		namespace, _, _ := strings.Cut(name, "/")
		if len(namespaces) == 0 || !strings.EqualFold(namespaces[len(namespaces)-1], namespace) {
			shape, _ := armtypes.Find(name)
			namespaces = append(namespaces, shape.Name[:len(namespace)])
		}
	}
	slices.Sort(namespaces)
	return r.pageOf(slices.Compact(namespaces), providerView)
}

// serveContents lists the tracked resources of a group or the subscription.
func serveContents(r *request, id resourceID) (sim.Reply, error) {
	if _, err := r.parentOf(id); err != nil {
		return sim.Reply{}, err
	}
	if err := r.authorize(parseID(id.parent)); err != nil {
		return sim.Reply{}, err
	}
	wanted, filtered := r.filterValue("resourceType")
	keys := r.keysBelow(id.parent, func(below resourceID) bool {
		if id.group != "" && r.isAssumed(below.path) && !r.isAssumed(id.parent) {
			return false // The plugin deletes no group that it finds anything in.
		}
		return r.kinds.named(below.kind).tracked && !below.is(azure.ResourceGroup) && (!filtered || below.is(wanted))
	})
	return r.pageOf(keys, func(key string) doc {
		body := r.view(r.load(strings.TrimPrefix(key, resourcesKey)))
		body.set("provisioningState", body.get("properties.provisioningState"))
		delete(body, "properties")
		return body
	})
}
