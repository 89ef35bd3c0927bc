package azure

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tenon-iac/tenon/internal/catalog/azure"
	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// This file is the trials of the workloads whose types have no other behaviour here.

// soleIdentity is the first of a resource's user-assigned identities, or "".
func soleIdentity(body doc) string {
	if ids := slices.Sorted(maps.Keys(body.obj("identity.userAssignedIdentities"))); len(ids) > 0 {
		return ids[0]
	}
	return ""
}

// certificateTrials has each Application Gateway read the certificates that it takes from vaults.
func (r *request) certificateTrials() []sim.Trial {
	var trials []sim.Trial
	for _, gateway := range r.all(appGatewayType) {
		// It may come as a trusted service, or from its own subnet.
		w := workload{who: "application gateway " + gateway.name(), body: gateway, origin: fromAnywhere}
		for _, certificate := range slices.Concat(gateway.docs("properties.sslCertificates"), gateway.docs("properties.trustedRootCertificates")) {
			if address := certificate.str("properties.keyVaultSecretId"); address != "" {
				t := r.signInAs(w.trial("read the certificate "+certificate.name(), address), w, soleIdentity(gateway), vaultAudience)
				trials = append(trials, r.readSecret(t, address))
			}
		}
	}
	return trials
}

// containerGroupTrials has each container group pull from the registries that it has an identity or a user for.
func (r *request) containerGroupTrials() []sim.Trial {
	var trials []sim.Trial
	for _, group := range r.all(azure.ContainerGroup) {
		w := workload{who: "container group " + group.name(), body: group, origin: fromAnywhere}
		for _, registry := range group.docs("properties.imageRegistryCredentials") {
			host := path.Base(strings.ToLower(registry.str("server")))
			t := w.trial("pull an image", host)
			if registry.str("identity") != "" {
				t = r.signInAs(t, w, registry.str("identity"), registryAudience)
			}
			trials = append(trials, r.pull(t, host, registry.str("username")))
		}
	}
	return trials
}
