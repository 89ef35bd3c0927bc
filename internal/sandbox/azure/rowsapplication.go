package azure

import (
	"slices"
	"strings"

	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

func applicationRows() []*kind {
	return slices.Concat(apiRows(), recoveryRows(), softDeleting(&kind{
		name:     "Microsoft.AppConfiguration/configurationStores",
		defaults: props(`"endpoint": "https://{label}.azconfig.io", "disableLocalAuth": false, "enablePurgeProtection": false, "softDeleteRetentionInDays": 7`),
	}, "deletedConfigurationStores", "properties.createMode"), []*kind{
		{name: "Microsoft.ContainerInstance/containerGroups", defaults: props(`"sku": "Standard", "initContainers": [], "ipAddress?": {"ip": "198.18.255.2"},
			"instanceView": {"state": "Running", "events": []},
			"containers[]": {"properties": {"environmentVariables": [], "ports": [], "instanceView": {"restartCount": 0, "currentState": {"state": "Running", "startTime": "{created}"}}}}`)},
		{name: "Microsoft.DesktopVirtualization/applicationGroups", brings: map[string]string{"desktops/SessionDesktop": props(`"friendlyName": "SessionDesktop"`)}},
		{name: "Microsoft.Compute/locations/publishers/artifactTypes/offers/skus/versions", collection: listImageVersions},
	})
}

// listImageVersions says that every image of the marketplace has one version.
func listImageVersions(_ *request, id resourceID) (sim.Reply, error) {
	_, rest, _ := strings.Cut(strings.ToLower(id.path), "/locations/")
	location, _, _ := strings.Cut(rest, "/")
	return sim.OK([]doc{{"id": id.path + "/" + imageVersion, "name": imageVersion, "location": location}})
}

func recoveryRows() []*kind {
	const vault = "Microsoft.RecoveryServices/vaults"
	return []*kind{
		{name: vault, defaults: props(`"redundancySettings": {"standardTierStorageRedundancy": "GeoRedundant", "crossRegionRestore": "Disabled"}`)},
		setting(vault+"/backupconfig", "vaultconfig", props(`"enhancedSecurityState": "Enabled", "softDeleteFeatureState": "Enabled"`)),
		setting(vault+"/replicationVaultSettings", "default", ""),
	}
}

func apiRows() []*kind {
	const apis = "Microsoft.ApiManagement/service"
	return append(softDeleting(&kind{
		name: apis, host: hostUnder(".azure-api.net"), hostTaken: "ServiceAlreadyExists",
		defaults: props(`"gatewayUrl": "https://{label}.azure-api.net", "managementApiUrl": "https://{label}.management.azure-api.net",
				"portalUrl": "https://{label}.portal.azure-api.net", "developerPortalUrl": "https://{label}.developer.azure-api.net",
				"notificationSenderEmail": "apimgmt-noreply@mail.windowsazure.com", "publicNetworkAccess": "Enabled", "virtualNetworkType": "None",
				"developerPortalStatus": "Disabled", "legacyPortalStatus": "Disabled", "targetProvisioningState": "", "customProperties": {},
				"hostnameConfigurations": [{"type": "Proxy", "hostName": "{label}.azure-api.net", "certificateSource": "BuiltIn",
					"defaultSslBinding": true, "negotiateClientCertificate": false}]`),
	}, "deletedservices", "properties.restore"), []*kind{
		{name: apis + "/apis", stateless: true, defaults: props(`"subscriptionKeyParameterNames": {"header": "Ocp-Apim-Subscription-Key", "query": "subscription-key"}`)},
		{name: apis + "/products", stateless: true, defaults: props(`"state": "notPublished"`)},
		{name: apis + "/subscriptions", stateless: true, defaults: props(`"state": "active", "allowTracing": false`)},
		{name: apis + "/portalsettings", stateless: true, always: []string{"signin", "signup", "delegation"}},
		{name: apis + "/tenant", stateless: true, always: []string{"access", "gitAccess"}, actions: map[string]func(*request, doc) (sim.Reply, error){
			"listsecrets": func(r *request, access doc) (sim.Reply, error) {
				return sim.OK(doc{
					"id": access.name(), "enabled": access.flag("properties.enabled"),
					"primaryKey": r.accessKey(access.id(), "primary"), "secondaryKey": r.accessKey(access.id(), "secondary"),
				})
			},
		}},
	}...)
}
