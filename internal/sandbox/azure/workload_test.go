package azure_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

const (
	providers   = group + "/providers/"
	plan        = providers + "Microsoft.Web/serverFarms/plan"
	app         = providers + "Microsoft.Web/sites/shop"
	environment = providers + "Microsoft.App/managedEnvironments/env"
	api         = providers + "Microsoft.App/containerApps/api"
	cluster     = providers + "Microsoft.ContainerService/managedClusters/aks"
	bus         = providers + "Microsoft.ServiceBus/namespaces/orders"
	cosmos      = providers + "Microsoft.DocumentDB/databaseAccounts/catalog"
	postgres    = providers + "Microsoft.DBforPostgreSQL/flexibleServers/ledger"
	appSubnet   = network + "/subnets/apps"

	attached  = `"identity": {"type": "UserAssigned", "userAssignedIdentities": {"` + identity + `": {}}}`
	ownSystem = `"identity": {"type": "SystemAssigned"}`
)

func delegated(service string) string {
	return `{"properties": {"addressPrefix": "10.0.2.0/24", "delegations": [{"name": "d", "properties": {"serviceName": "` + service + `"}}]}}`
}

// untried fails the test unless exactly one attempt is untried, for a reason that holds a text.
func (c cloud) untried(why string) {
	c.t.Helper()
	attempts, err := c.Probe(c.t.Context())
	var reasons []string
	for _, a := range attempts {
		if a.Outcome == sim.Untried {
			reasons = append(reasons, a.Why)
		}
	}
	if err != nil || len(reasons) != 1 || !strings.Contains(reasons[0], why) {
		c.t.Errorf("want one untried attempt for %q, got %q and %v", why, reasons, err)
	}
}

// withPlan starts a cloud that has an identity, a network and a plan.
func withPlan(t *testing.T, more ...string) cloud {
	c := start(t, append([]string{identity, network, subnet}, more...)...)
	c.put(plan, `{`+here+`, "sku": {"name": "P1v3"}}`).Want(200, "sku.tier", "PremiumV3", "sku.family", "Pv3")
	c.put(appSubnet, delegated("Microsoft.Web/serverFarms")).OK()
	return c
}

// appWith is an app's body: what is at its top, and further properties after a comma.
func appWith(top, more string) string {
	return `{` + here + `, ` + top + `, "properties": {"serverFarmId": "` + plan + `"` + more + `}}`
}

func (c cloud) setSettings(settings string) {
	c.t.Helper()
	c.put(app+"/config/appsettings", `{"properties": {`+settings+`}}`).OK()
}

func TestAnAppsConfiguration(t *testing.T) {
	t.Parallel()
	c := withPlan(t)
	c.put(app, appWith(ownSystem, `, "virtualNetworkSubnetId": "`+subnet+`"`)).Want(400)
	c.put(app, appWith(ownSystem, `, "virtualNetworkSubnetId": "`+appSubnet+`", "siteConfig": {"alwaysOn": true, "appSettings": [{"name": "A", "value": "1"}]}`)).
		Want(200, "properties.defaultHostName", "shop.azurewebsites.net")
	c.get(app+"/config/web").Want(200, "properties.alwaysOn", "true", "properties.appSettings", "<nil>")
	c.get(app+"/config/appsettings").Want(200, "properties.A", "<nil>")
	c.do("POST", app+"/config/appsettings/list", "").Want(200, "properties.A", "1")
	c.do("POST", app+"/config/backup/list", "").Want(404)
	c.put(app, appWith(ownSystem, `, "clientAffinityEnabled": false`)).OK()
	c.put(app, appWith(ownSystem, "")).Want(200, "properties.clientAffinityEnabled", "false", "properties.virtualNetworkSubnetId", appSubnet)
	c.delete(plan).Want(409)
	c.delete(appSubnet).Want(400)
	c.delete(app + "/networkConfig/virtualNetwork").OK()
	c.delete(appSubnet).OK()
	c.do("POST", app+"/config/appsettings/list", "").Want(200, "properties.A", "1")
}

func TestAnAppResolvesItsReferences(t *testing.T) {
	t.Parallel()
	c := withPlan(t)
	c.openVault("")
	c.put(app, appWith(attached, "")).OK()
	c.setSettings(`"KEY": "@Microsoft.KeyVault(VaultName=safe;SecretName=api"`)
	c.probe(0, "must end with a bracket")
	c.setSettings(`"KEY": "@Microsoft.KeyVault(VaultName=safe;SecretName=api)"`)
	c.probe(0, "system-assigned identity")
	c.patch(app, `{"properties": {"keyVaultReferenceIdentity": "`+identity+`"}}`).OK()
	c.grant("Contributor", vault)
	c.probe(0, "getSecret")
	c.grant("Key Vault Secrets User", vault)
	c.untried("does not hold it")
	c.inVault("PUT", "/secrets/api", `{"value": "x"}`).OK()
	c.probe(1)

	admit := func(address string) {
		c.patch(vault, `{"properties": {"networkAcls": {"defaultAction": "Deny", "ipRules": [{"value": "`+address+`"}]}}}`).OK()
	}
	admit("198.18.0.0/16")
	c.probe(1)
	admit("203.0.113.7")
	c.probe(0, "outbound addresses")
	c.patch(app, `{"properties": {"virtualNetworkSubnetId": "`+appSubnet+`"}}`).OK()
	c.untried("is not known")
}

func TestAnAppReachesAnEndpointInAPeeredNetwork(t *testing.T) {
	t.Parallel()
	const spoke, blobZone = networks + "/virtualNetworks/spoke", networks + "/privateDnsZones/privatelink.blob.core.windows.net"
	c := withPlan(t, account)
	c.patch(account, `{"properties": {"publicNetworkAccess": "Disabled"}}`).OK()
	c.put(spoke, `{`+here+`, "properties": {"addressSpace": {"addressPrefixes": ["10.1.0.0/16"]}}}`).OK()
	c.put(spoke+"/subnets/apps", strings.Replace(delegated("Microsoft.Web/serverFarms"), "10.0.", "10.1.", 1)).OK()
	c.put(app, appWith(attached, `, "virtualNetworkSubnetId": "`+spoke+`/subnets/apps"`)).OK()
	c.grant("Storage Blob Data Reader", account)
	c.put(endpoint, endpointTo(account, "blob", "")).OK()
	c.put(blobZone, bodies[zone]).OK()
	c.put(blobZone+"/virtualNetworkLinks/hub", bodies[link]).OK()
	c.put(zoneGroup, strings.Replace(bodies[zoneGroup], zone, blobZone, 1)).OK()
	c.probe(1, "no private DNS zone")
	c.put(blobZone+"/virtualNetworkLinks/spoke", strings.Replace(bodies[link], network, spoke, 1)).OK()
	c.put(spoke+"/virtualNetworkPeerings/out", `{"properties": {"remoteVirtualNetwork": {"id": "`+network+`"}}}`).OK()
	c.probe(1, "peered")
	c.put(network+"/virtualNetworkPeerings/back", `{"properties": {"remoteVirtualNetwork": {"id": "`+spoke+`"}}}`).OK()
	c.probe(2)
}

func TestAFunctionAppUsesItsStorageAndConnections(t *testing.T) {
	t.Parallel()
	c := withPlan(t, account)
	c.put(bus, `{`+here+`}`).OK()
	c.put(bus+"/queues/new", `{}`).OK()
	principal := c.put(app, appWith(ownSystem+`, "kind": "functionapp"`, "")).Get("identity.principalId")
	c.setSettings(`"AzureWebJobsStorage__accountName": "assets", "Orders__fullyQualifiedNamespace": "orders.servicebus.windows.net"`)
	c.assign("Owner", principal, group)
	c.probe(0, "blobs/write", "messages/receive")
	c.assign("Storage Blob Data Owner", principal, account)
	c.assign("Azure Service Bus Data Sender", principal, bus+"/queues/new")
	c.probe(2)
	c.put(bus+"/networkRuleSets/default", `{"properties": {"defaultAction": "Deny", "ipRules": [{"ipMask": "203.0.113.0/24"}]}}`).OK()
	c.probe(1, "outbound addresses")
	c.setSettings(`"AzureWebJobsStorage": "AccountName=assets;AccountKey=b3RoZXI="`)
	c.probe(1, "not one of those", "outbound addresses")
}

func TestAGatewayReadsItsCertificate(t *testing.T) {
	t.Parallel()
	c := start(t, identity, network, subnet)
	c.openVault("")
	c.inVault("PUT", "/secrets/web", `{"value": "x"}`).OK()
	c.put(networks+"/applicationGateways/edge", `{`+here+`, `+attached+`, "properties": {"sku": {"name": "Standard_v2"},
		"gatewayIPConfigurations": [{"name": "in", "properties": {"subnet": {"id": "`+subnet+`"}}}],
		"sslCertificates": [{"name": "web", "properties": {"keyVaultSecretId": "`+vaultURL+`/secrets/web"}}]}}`).OK()
	c.probe(0, "read the certificate web")

	team := sim.StableUUID("a team")
	c.put(assignmentID(vault, "team"), assignmentOf("Key Vault Secrets User", team, "Group")).OK()
	c.untried("may be in the group")
	c.put(assignmentID(vault, "some"), strings.Replace(assignmentOf("Key Vault Secrets User", c.principal(), ""), `{"role`, `{"condition": "x", "role`, 1)).OK()
	c.untried("has a condition")
	c.grant("Key Vault Certificate User", vault)
	c.probe(1)
}

func TestAContainerGroupPulls(t *testing.T) {
	t.Parallel()
	c := start(t, identity, registry)
	signIn := func(how string) {
		c.put(providers+"Microsoft.ContainerInstance/containerGroups/job", `{`+here+`, `+attached+`, "properties": {"osType": "Linux", "containers": [],
			"imageRegistryCredentials": [{"server": "images.azurecr.io", `+how+`}]}}`).OK()
	}
	signIn(`"username": "images"`)
	c.probe(0, "admin user")
	signIn(`"identity": "` + identity + `"`)
	c.grant("AcrPull", registry)
	c.probe(1)
}

func TestAnAssumedVaultHoldsWhatIsOnlyRead(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.World.Declare("test", &sim.Configuration{
		Writes: []sim.Pattern{"safe", "old", "new"},
		Makes:  []sim.Block{{Type: "azurerm_key_vault_secret", Arguments: map[string]sim.Pattern{"name": "new"}}},
		Reads: []sim.Block{
			{Type: "azurerm_key_vault", Arguments: map[string]sim.Pattern{"name": "safe"}},
			{Type: "azurerm_key_vault_secret", Arguments: map[string]sim.Pattern{"name": "old"}},
			{Type: "azurerm_key_vault_secret", Arguments: map[string]sim.Pattern{"name": "new"}},
		},
	})
	c.get(vault).Want(200)
	c.inVault("GET", "/secrets/old", "").Want(200)
	c.inVault("GET", "/secrets/new", "").Want(404)
	c.inVault("PUT", "/secrets/new", `{"value": "x"}`).Want(200)
}

func TestAContainerAppIsMadeOnlyIfItCanStart(t *testing.T) {
	t.Parallel()
	c := start(t, identity, registry)
	c.openVault("")
	c.put(environment, `{`+here+`}`).OK()
	body := func(identities, secret string) string {
		return fmt.Sprintf(`{%s, %s, "properties": {"managedEnvironmentId": %q, "configuration": {"secrets": [%s],
			"registries": [{"server": "images.azurecr.io", "identity": %q}]},
			"template": {"containers": [{"name": "a", "image": "images.azurecr.io/api:1", "env": [{"name": "KEY", "secretRef": "key"}]}]}}}`,
			here, identities, environment, secret, identity)
	}
	const plain, fromVault = `{"name": "key", "value": "hidden"}`, `{"name": "key", "keyVaultUrl": "` + vaultURL + `/secrets/key", "identity": "` + identity + `"}`
	says(t, c.put(api, body(ownSystem, plain)), 400, "No identity of api")
	says(t, c.put(api, body(attached, plain)), 400, "pull/read")
	c.assign("AcrPull", c.principal(), registry)
	c.put(api, body(attached, "")).Want(400, "error.code", "ContainerAppSecretRefNotFound")
	c.put(api, body(attached, plain)).Want(201, "properties.configuration.secrets.0.value", "<nil>")
	c.patch(api, `{"tags": {"a": "b"}}`).OK()
	c.do("POST", api+"/listSecrets", "").Want(200, "value.0.value", "hidden")

	says(t, c.put(api, body(attached, fromVault)), 400, "getSecret")
	c.assign("Key Vault Secrets User", c.principal(), vault)
	says(t, c.put(api, body(attached, fromVault)), 400, "SecretNotFound")
	c.inVault("PUT", "/secrets/key", `{"value": "x"}`).OK()
	c.put(api, body(attached, fromVault)).OK()
	c.probe(2)
	c.delete(environment).Want(409)
}

// clusterWith is a cluster's body, with further properties of its pool and of itself.
func clusterWith(pool, more string) string {
	return `{` + here + `, ` + attached + `, "properties": {"dnsPrefix": "aks", "agentPoolProfiles": [{"name": "system", "mode": "System"` + pool + `}]` + more + `}}`
}

func TestAClusterBringsItsNodeGroupPoolsAndCredentials(t *testing.T) {
	t.Parallel()
	const nodeGroup = subscription + "/resourceGroups/MC_Rg_aks_northeurope"
	c := start(t, identity)
	kubelet := c.put(cluster, clusterWith("", "")).OK().Get("properties.identityProfile.kubeletidentity.objectId")
	c.get(nodeGroup+"/providers/Microsoft.ManagedIdentity/userAssignedIdentities/aks-agentpool").Want(200, "properties.principalId", kubelet)
	c.put(cluster+"/agentPools/work", `{"properties": {"count": 3}}`).OK()
	c.put(cluster, clusterWith("", "")).Want(200, "properties.agentPoolProfiles.*.name", "[system work]", "properties.identityProfile.kubeletidentity.objectId", kubelet)
	c.delete(cluster + "/agentPools/system").Want(400)

	encoded := c.do("POST", cluster+"/listClusterUserCredential", "").OK().Get("kubeconfigs.0.value")
	c.do("POST", cluster+"/listClusterUserCredential", "").Want(200, "kubeconfigs.0.value", encoded)
	if text, _ := base64.StdEncoding.DecodeString(encoded); !strings.Contains(string(text), ".azmk8s.io.tenon.test:443") {
		t.Errorf("the kubeconfig names no server of the sandbox: %s", text)
	}
	c.delete(cluster).OK()
	c.get(nodeGroup).Want(404)
}

func TestWhatAClusterNeeds(t *testing.T) {
	t.Parallel()
	const (
		clusterZone = networks + "/privateDnsZones/privatelink.northeurope.azmk8s.io"
		inSubnet    = `, "vnetSubnetID": "` + subnet + `"`
		services    = `, "networkProfile": {"serviceCidr": "172.16.0.0/16"}, "oidcIssuerProfile": {"enabled": true}`
		private     = services + `, "apiServerAccessProfile": {"enablePrivateCluster": true, "privateDNSZone": "` + clusterZone + `"}`
	)
	c := start(t, identity, network, subnet, registry)
	c.put(clusterZone, bodies[zone]).OK()
	c.put(cluster, clusterWith(inSubnet, "")).Want(400, "error.code", "ServiceCidrOverlapExistingSubnetsCidr")
	c.put(cluster, clusterWith(inSubnet, private)).Want(400, "error.code", "CustomPrivateDNSZoneMissingPermissionError")
	c.grant("Private DNS Zone Contributor", clusterZone)
	made := c.put(cluster, clusterWith(inSubnet, private)).OK()
	c.grant("AcrPull", registry)
	c.probe(0, "pull/read", "join/action")
	c.grant("Network Contributor", network)
	c.assign("AcrPull", made.Get("properties.identityProfile.kubeletidentity.objectId"), registry)
	c.probe(2)

	trust := func(issuer string) {
		c.put(identity+"/federatedIdentityCredentials/pods", fmt.Sprintf(
			`{"properties": {"issuer": %q, "subject": "system:serviceaccount:shop:api", "audiences": ["api://AzureADTokenExchange"]}}`, issuer)).OK()
	}
	issuer := made.Get("properties.oidcIssuerProfile.issuerURL")
	trust(issuer)
	c.probe(2, "workload identity is off")
	c.patch(cluster, `{"properties": {"securityProfile": {"workloadIdentity": {"enabled": true}}}}`).OK()
	c.probe(3)
	trust(strings.TrimSuffix(issuer, "/"))
	c.probe(2, "No matching federated identity")
}

func TestCosmosDBHasRolesOfItsOwn(t *testing.T) {
	t.Parallel()
	c := start(t, identity)
	c.put(cosmos, `{`+here+`, "properties": {"disableLocalAuth": true, "locations": [{"locationName": "northeurope"}]}}`).OK()
	c.put(cosmos+"/sqlDatabases/shop", `{"properties": {"resource": {"id": "shop"}, "options": {"throughput": 500}}}`).OK()
	c.get(cosmos+"/sqlDatabases/shop/throughputSettings/default").Want(200, "properties.resource.throughput", "500")
	c.grant("DocumentDB Account Contributor", cosmos)
	c.probe(0, "no SQL role assignment")
	assignment := func(scope string) string {
		return fmt.Sprintf(`{"properties": {"principalId": %q, "scope": %q, "roleDefinitionId": "%s/sqlRoleDefinitions/00000000-0000-0000-0000-000000000001"}}`,
			c.principal(), scope, cosmos)
	}
	id := cosmos + "/sqlRoleAssignments/" + sim.StableUUID("a")
	c.put(id, assignment(cosmos+"/sqlDatabases/shop")).Want(400)
	c.put(id, assignment(cosmos+"/dbs/shop")).OK()
	c.probe(1)
}

func TestServiceBusTiers(t *testing.T) {
	t.Parallel()
	c := start(t, network, subnet)
	c.put(bus, `{`+here+`, "sku": {"name": "Basic"}}`).OK()
	c.put(bus+"/topics/news", `{}`).Want(400)
	c.put(endpoint, endpointTo(bus, "namespace", "")).Want(400, "error.code", "PrivateEndpointInvalidSku")
	c.put(bus+"/queues/a", `{"properties": {"forwardTo": "b"}}`).Want(400)
	says(t, c.do("POST", bus+"/authorizationRules/RootManageSharedAccessKey/listKeys", ""), 200, "Endpoint=sb://orders.servicebus.windows.net/")
}

func TestAFlexibleServerInASubnet(t *testing.T) {
	t.Parallel()
	const serverZone = networks + "/privateDnsZones/shop.postgres.database.azure.com"
	c := start(t, network, zone)
	c.put(appSubnet, delegated("Microsoft.DBforPostgreSQL/flexibleServers")).OK()
	c.put(serverZone, bodies[zone]).OK()
	server := func(zoneID string) string {
		return fmt.Sprintf(`{%s, "sku": {"name": "Standard_B1ms", "tier": "Burstable"}, "properties": {"version": "16", "authConfig": {"passwordAuth": "Disabled"},
			"network": {"delegatedSubnetResourceId": %q, "privateDnsZoneArmResourceId": %q}}}`, here, appSubnet, zoneID)
	}
	c.put(postgres, server("")).Want(400, "error.code", "EmptyPrivateDnsZoneArmResourceId")
	c.put(postgres, server(zone)).Want(400, "error.code", "InvalidPrivateDnsZoneName")
	c.put(postgres, server(serverZone)).OK()
	c.put(postgres+"/administrators/"+sim.StableUUID("a"), `{"properties": {"principalName": "a"}}`).Want(400)
	c.put(postgres+"-copy", `{`+here+`, "properties": {"createMode": "Replica", "sourceServerResourceId": "`+postgres+`"}}`).OK()
	c.get(postgres+"-copy").Want(200, "properties.version", "16", "properties.replicationRole", "AsyncReplica")
}
