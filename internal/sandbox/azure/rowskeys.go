package azure

import (
	"strings"

	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// keyRows are kinds that come with a key or an identity which others then read.
func keyRows() []*kind {
	return []*kind{
		{name: "Microsoft.NotificationHubs/namespaces/notificationHubs", brings: map[string]string{
			"authorizationRules/DefaultFullSharedAccessSignature":   props(`"rights": ["Listen", "Manage", "Send"]`),
			"authorizationRules/DefaultListenSharedAccessSignature": props(`"rights": ["Listen"]`),
		}},
		{name: "Microsoft.KubernetesConfiguration/extensions", admit: admitClusterExtension},
	}
}

func admitClusterExtension(r *request, w *write) error {
	const identity = "properties.aksAssignedIdentity."
	w.body.set(identity+"principalId", w.old.get(identity+"principalId"))
	w.once(identity+"principalId", r.NewUUID)
	w.body.set(identity+"tenantId", Tenant)
	r.reserve(w, entryKey("principal", w.body.str(identity+"principalId")))
	return nil
}

func listConfigurationKeys(r *request, store doc) (sim.Reply, error) {
	var keys []doc
	for _, name := range []string{"Primary", "Secondary", "Primary Read Only", "Secondary Read Only"} {
		id, secret := r.accessKey(store.id(), name+" ID")[:16], r.accessKey(store.id(), name)
		keys = append(keys, doc{
			"id": id, "name": name, "value": secret, "readOnly": strings.HasSuffix(name, "Only"),
			"connectionString": "Endpoint=" + store.str("properties.endpoint") + ";Id=" + id + ";Secret=" + secret,
		})
	}
	return sim.OK(doc{"value": keys})
}
