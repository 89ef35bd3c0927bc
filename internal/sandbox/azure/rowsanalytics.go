package azure

import "github.com/tenon-iac/tenon/internal/sandbox/sim"

func analyticsRows() []*kind {
	const (
		cognitive = "Microsoft.CognitiveServices/accounts"
		learning  = "Microsoft.MachineLearningServices/workspaces"
		cluster   = "Microsoft.HDInsight/clusters"
		synapse   = "Microsoft.Synapse/workspaces"
	)
	return append(softDeleting(&kind{
		name: cognitive, defaults: props(`"endpoint": "https://{label}.cognitiveservices.azure.com/", "publicNetworkAccess": "Enabled", "dateCreated": "{created}"`),
	}, "resourceGroups/{group}/deletedAccounts", "properties.restore"), []*kind{
		{name: cognitive + "/deployments", defaults: props(`"versionUpgradeOption": "OnceNewDefaultVersionAvailable"`)},
		{name: learning, defaults: `{"kind": "Default", "properties": {"discoveryUrl": "https://{location}.api.azureml.ms/discovery",
			"description": "", "friendlyName": "", "hbiWorkspace": false}}`},
		{name: "Microsoft.DataFactory/factories", defaults: props(`"version": "2018-06-01"`)},
		{name: "Microsoft.Databricks/workspaces", defaults: props(`"workspaceUrl": "adb-{hex}.1.azuredatabricks.net"`)},
		{name: "Microsoft.Kusto/clusters", defaults: props(`"uri": "https://{label}.{location}.kusto.windows.net",
			"dataIngestionUri": "https://ingest-{label}.{location}.kusto.windows.net", "engineType": "V3", "enableAutoStop": true, "enableDiskEncryption": false,
			"enableDoubleEncryption": false, "enableStreamingIngest": false, "publicIPType": "IPv4", "publicNetworkAccess": "Enabled",
			"restrictOutboundNetworkAccess": "Disabled", "languageExtensions": {"value": []}`)},
		{
			name: synapse, secret: []string{"properties.sqlAdministratorLoginPassword"},
			defaults: props(`"connectivityEndpoints": {"dev": "https://{label}.dev.azuresynapse.net", "sql": "{label}.sql.azuresynapse.net",
				"sqlOnDemand": "{label}-ondemand.sql.azuresynapse.net", "web": "https://web.azuresynapse.net"}, "publicNetworkAccess": "Enabled",
				"managedResourceGroupName": "synapseworkspace-managedrg-{guid}", "workspaceUID": "{guid}", "trustedServiceBypassEnabled": false`),
		},
		{
			name: cluster, admit: admitAnalyticsCluster, settle: keepCarried("configurations"), secret: []string{"properties.clusterDefinition.configurations"},
			defaults: props(`"clusterState": "Running", "connectivityEndpoints": [
				{"name": "SSH", "protocol": "TCP", "port": 22, "location": "{label}-ssh.azurehdinsight.net"},
				{"name": "HTTPS", "protocol": "TCP", "port": 443, "location": "{label}.azurehdinsight.net"}]`),
			actions: map[string]func(*request, doc) (sim.Reply, error){"configurations": answerKept("configurations")},
		},
		{name: cluster + "/extensions", stateless: true, always: []string{"clustermonitoring", "azureMonitor"}, defaults: `{"clusterMonitoringEnabled": false}`},
	}...)
}

func admitAnalyticsCluster(_ *request, w *write) error {
	if configurations := w.body.obj("properties.clusterDefinition.configurations"); configurations != nil {
		w.carried = []doc{{"configurations": configurations}}
	}
	return nil
}
