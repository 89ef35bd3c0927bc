package aso

// derived stands, among defaults, for whatever Azure works out from other fields.
const derived = "*"

// standardDefaults gives, by kind and by path below spec, what Azure makes of a
// field that a spec leaves out. A resource that has only these needs no write,
// even when nothing is known of earlier specs. A missing entry costs just a write.
func standardDefaults() map[string]map[string]string {
	return withGroupSuffix(map[string]map[string]string{
		"SearchService.search": {
			"disableLocalAuth": "false", "encryptionWithCmk.enforcement": "Unspecified", "hostingMode": "default", "identity.type": "None",
			"partitionCount": "1", "publicNetworkAccess": "Enabled", "replicaCount": "1", "semanticSearch": "disabled",
		},
		"StorageAccount.storage": {
			"accessTier": "Hot", "allowBlobPublicAccess": "false", "allowCrossTenantReplication": "false", "allowSharedKeyAccess": "true",
			"defaultToOAuthAuthentication": "false", "isSftpEnabled": "false",
			"encryption.keySource": "Microsoft.Storage", "identity.type": "None", "minimumTlsVersion": "TLS1_0",
			"encryption.services.blob.enabled": "true", "encryption.services.blob.keyType": "Account",
			"encryption.services.file.enabled": "true", "encryption.services.file.keyType": "Account",
			"networkAcls.bypass": "AzureServices", "networkAcls.defaultAction": "Allow",
			"networkAcls.ipRules.action": "Allow", "networkAcls.virtualNetworkRules.action": "Allow", "networkAcls.virtualNetworkRules.state": derived,
			"publicNetworkAccess": "Enabled", "sku.tier": derived, "supportsHttpsTrafficOnly": "true",
		},
		"Registry.containerregistry": {
			"adminUserEnabled": "false", "anonymousPullEnabled": "false", "dataEndpointEnabled": "false", "encryption.status": "disabled",
			"identity.principalId": derived, "identity.tenantId": derived,
			"networkRuleBypassAllowedForTasks": "false", "networkRuleBypassOptions": "AzureServices",
			"networkRuleSet.defaultAction": "Allow", "networkRuleSet.ipRules.action": "Allow",
			"policies.azureADAuthenticationAsArmPolicy.status": "enabled", "policies.exportPolicy.status": "enabled",
			"policies.quarantinePolicy.status": "disabled", "policies.retentionPolicy.days": "7", "policies.retentionPolicy.status": "disabled",
			"policies.trustPolicy.status": "disabled", "policies.trustPolicy.type": "Notary",
			"publicNetworkAccess": "Enabled", "roleAssignmentMode": "LegacyRegistryPermissions", "zoneRedundancy": "Disabled",
		},
		"BatchAccount.batch": {
			"allowedAuthenticationModes": "[SharedKey AAD TaskAuthenticationToken]", "autoStorage.authenticationMode": "StorageKeys",
			"encryption.keySource": "Microsoft.Batch", "identity.type": "None", "poolAllocationMode": "BatchService", "publicNetworkAccess": "Enabled",
		},
		"VirtualNetwork.network": {"enableDdosProtection": "false", "privateEndpointVNetPolicies": "Disabled"},
		"VirtualNetworksSubnet.network": {
			"privateEndpointNetworkPolicies": "Disabled", "privateLinkServiceNetworkPolicies": "Enabled", "serviceEndpoints.locations": derived,
		},
		"PrivateEndpoint.network": {
			"ipVersionType": "IPv4",
			"privateLinkServiceConnections.privateLinkServiceConnectionState":       derived,
			"manualPrivateLinkServiceConnections.privateLinkServiceConnectionState": derived,
		},
		"PrivateDnsZonesVirtualNetworkLink.network": {"resolutionPolicy": "Default"},
	})
}
