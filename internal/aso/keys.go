package aso

import "maps"

// secretExports says, by kind, where each name in operatorSpec.secrets comes from.
func secretExports() map[string]map[string]export {
	const rootRule = "authorizationRules/RootManageSharedAccessKey/listKeys"
	pair := []string{"primaryKey", "secondaryKey"}
	connections := func(action string) map[string]export {
		return sameNames(action, "primaryKey", "secondaryKey", "primaryConnectionString", "secondaryConnectionString")
	}
	host := map[string]export{"fullyQualifiedDomainName": fromResource("properties/fullyQualifiedDomainName")}
	return withGroupSuffix(map[string]map[string]export{
		"Account.cognitiveservices":                     sameNames("listKeys", "key1", "key2"),
		"BotService.botservice":                         {"migrationToken": fromResource("properties/migrationToken")},
		"CommunicationService.communication":            connections("listKeys"),
		"ConfigurationStore.appconfiguration":           configurationKeys(),
		"Fleet.containerservice":                        {"userCredentials": kubeconfig("listCredentials")},
		"FlexibleServer.dbformysql":                     host,
		"FlexibleServer.dbforpostgresql":                host,
		"IotHub.devices":                                hubKeys(),
		"Namespace.eventgrid":                           sameNames("listKeys", "key1", "key2"),
		"Namespace.eventhub":                            connections(rootRule),
		"Namespace.notificationhubs":                    connections(rootRule),
		"Namespace.servicebus":                          with(connections(rootRule), map[string]export{"endpoint": fromResource("properties/serviceBusEndpoint")}),
		"NamespaceTopic.eventgrid":                      sameNames("listKeys", "key1", "key2"),
		"NamespacesAuthorizationRule.eventhub":          connections("listKeys"),
		"NamespacesAuthorizationRule.servicebus":        connections("listKeys"),
		"NamespacesEventhubsAuthorizationRule.eventhub": connections("listKeys"),
		"NotificationHub.notificationhubs":              connections("authorizationRules/DefaultFullSharedAccessSignature/listKeys"),
		"QueueAuthorizationRule.servicebus":             connections("listKeys"),
		"RedisEnterpriseDatabase.cache":                 sameNames("listKeys", pair...),
		"Server.dbformariadb":                           host,
		"ServiceGateway.apimanagement":                  {"primaryKey": fromAction("listKeys", "primary"), "secondaryKey": fromAction("listKeys", "secondary")},
		"SignalR.signalrservice":                        connections("listKeys"),
		"StorageAccount.storage":                        storageKeys(),
		"Subscription.apimanagement":                    sameNames("listSecrets", pair...),
		"Topic.eventgrid":                               sameNames("listKeys", "key1", "key2"),
		"TopicAuthorizationRule.servicebus":             connections("listKeys"),
		"Workspace.operationalinsights":                 sameNames("sharedKeys", "primarySharedKey", "secondarySharedKey"),
		"DatabaseAccount.documentdb": with(
			sameNames("listKeys", "primaryMasterKey", "secondaryMasterKey", "primaryReadonlyMasterKey", "secondaryReadonlyMasterKey"),
			map[string]export{"documentEndpoint": fromResource("properties/documentEndpoint")}),
		"ManagedCluster.containerservice": {
			"adminCredentials": kubeconfig("listClusterAdminCredential"),
			"userCredentials":  kubeconfig("listClusterUserCredential"),
		},
		"OpenShiftCluster.redhatopenshift": {
			"adminCredentials": fromAction("listAdminCredentials", "kubeconfig"),
			"username":         fromAction("listCredentials", "kubeadminUsername"),
			"password":         fromAction("listCredentials", "kubeadminPassword"),
		},
		"Redis.cache": with(sameNames("listKeys", pair...), map[string]export{
			"hostName": fromResource("properties/hostName"),
			"port":     fromResource("properties/port"),
			"sslPort":  fromResource("properties/sslPort"),
		}),
		"SearchService.search": {
			"adminPrimaryKey":   fromAction("listAdminKeys", "primaryKey"),
			"adminSecondaryKey": fromAction("listAdminKeys", "secondaryKey"),
			"queryKey":          fromAction("listQueryKeys", "value/0/key"),
		},
		"UserAssignedIdentity.managedidentity": {
			"clientId":       fromResource("properties/clientId"),
			"principalId":    fromResource("properties/principalId"),
			"tenantId":       fromResource("properties/tenantId"),
			"subscriptionId": subscriptionID,
		},
		"Workspace.machinelearningservices": with(sameNames("listKeys", "appInsightsInstrumentationKey", "userStorageKey"), map[string]export{
			"containerRegistryUserName":  fromAction("listKeys", "containerRegistryCredentials/username"),
			"containerRegistryPassword":  fromAction("listKeys", "containerRegistryCredentials/passwords/name=password/value"),
			"containerRegistryPassword2": fromAction("listKeys", "containerRegistryCredentials/passwords/name=password2/value"),
			"primaryNotebookAccessKey":   fromAction("listKeys", "notebookAccessKeys/primaryAccessKey"),
			"secondaryNotebookAccessKey": fromAction("listKeys", "notebookAccessKeys/secondaryAccessKey"),
		}),
	})
}

// sameNames are exports that have the names of properties in an action's answer.
func sameNames(action string, names ...string) map[string]export {
	exports := map[string]export{}
	for _, name := range names {
		exports[name] = fromAction(action, name)
	}
	return exports
}

func with(exports, more map[string]export) map[string]export {
	maps.Copy(exports, more)
	return exports
}

func storageKeys() map[string]export {
	exports := map[string]export{}
	for _, service := range []string{"blob", "dfs", "file", "queue", "table", "web"} {
		exports[service+"Endpoint"] = fromResource("properties/primaryEndpoints/" + service)
	}
	for _, key := range []string{"key1", "key2"} {
		exports[key] = fromAction("listKeys", "keys/keyName="+key+"/value")
	}
	return exports
}

func configurationKeys() map[string]export {
	exports := map[string]export{}
	for prefix, name := range map[string]string{
		"primary": "Primary", "primaryReadOnly": "Primary Read Only", "secondary": "Secondary", "secondaryReadOnly": "Secondary Read Only",
	} {
		for suffix, property := range map[string]string{"Key": "value", "KeyID": "id", "ConnectionString": "connectionString"} {
			exports[prefix+suffix] = fromAction("listKeys", "value/name="+name+"/"+property)
		}
	}
	return exports
}

func hubKeys() map[string]export {
	exports := map[string]export{}
	for _, policy := range []string{"iotHubOwner", "service", "device", "registryRead", "registryReadWrite"} {
		exports[policy+"PrimaryKey"] = fromAction("listkeys", "value/keyName="+policy+"/primaryKey")
		exports[policy+"SecondaryKey"] = fromAction("listkeys", "value/keyName="+policy+"/secondaryKey")
	}
	return exports
}
