package azure

func applicationRows() []*kind {
	const apis = "Microsoft.ApiManagement/service"
	return []*kind{
		{
			name: apis, host: hostUnder(".azure-api.net"), hostTaken: "ServiceAlreadyExists",
			defaults: props(`"gatewayUrl": "https://{label}.azure-api.net", "managementApiUrl": "https://{label}.management.azure-api.net",
				"portalUrl": "https://{label}.portal.azure-api.net", "developerPortalUrl": "https://{label}.developer.azure-api.net",
				"notificationSenderEmail": "apimgmt-noreply@mail.windowsazure.com", "publicNetworkAccess": "Enabled", "virtualNetworkType": "None",
				"developerPortalStatus": "Disabled", "legacyPortalStatus": "Disabled", "targetProvisioningState": "", "customProperties": {},
				"hostnameConfigurations": [{"type": "Proxy", "hostName": "{label}.azure-api.net", "certificateSource": "BuiltIn",
					"defaultSslBinding": true, "negotiateClientCertificate": false}]`),
		},
		{name: apis + "/apis", stateless: true, defaults: props(`"subscriptionKeyParameterNames": {"header": "Ocp-Apim-Subscription-Key", "query": "subscription-key"}`)},
		{name: apis + "/products", stateless: true, defaults: props(`"state": "notPublished"`)},
		{name: apis + "/subscriptions", stateless: true, defaults: props(`"state": "active", "allowTracing": false`)},
		{name: "Microsoft.AppConfiguration/configurationStores", defaults: props(`"endpoint": "https://{label}.azconfig.io", "disableLocalAuth": false,
			"enablePurgeProtection": false, "softDeleteRetentionInDays": 7`)},
		{name: "Microsoft.ContainerInstance/containerGroups", defaults: props(`"sku": "Standard", "initContainers": [], "ipAddress?": {"ip": "198.18.255.2"},
			"instanceView": {"state": "Running", "events": []},
			"containers[]": {"properties": {"environmentVariables": [], "ports": [], "instanceView": {"restartCount": 0, "currentState": {"state": "Running", "startTime": "{created}"}}}}`)},
		{name: "Microsoft.DesktopVirtualization/applicationGroups", brings: map[string]string{"desktops/SessionDesktop": props(`"friendlyName": "SessionDesktop"`)}},
	}
}
