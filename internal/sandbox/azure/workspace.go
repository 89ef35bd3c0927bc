package azure

import (
	"github.com/tenon-iac/tenon/internal/catalog/azure"
	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

func workspaceKinds() []*kind {
	return []*kind{{
		name: azure.LogWorkspace, tracked: true,
		namePattern: `[a-zA-Z0-9][-a-zA-Z0-9]{2,61}[a-zA-Z0-9]`, badName: "InvalidParameter",
		computed: []string{"properties.customerId"},
		defaults: props(`"customerId": "{guid}", "createdDate": "{created}", "sku": {"name": "PerGB2018", "lastSkuUpdate": "{created}"}, "retentionInDays": 30,
			"features": {"legacy": 0, "searchVersion": 1, "enableLogAccessUsingOnlyResourcePermissions": true},
			"workspaceCapping": {"dailyQuotaGb": -1, "dataIngestionStatus": "RespectQuota"},
			"publicNetworkAccessForIngestion": "Enabled", "publicNetworkAccessForQuery": "Enabled"`),
		actions: actions{"sharedkeys": func(r *request, workspace doc) (sim.Reply, error) {
			return sim.OK(doc{"primarySharedKey": r.accessKey(workspace.id(), "primary"), "secondarySharedKey": r.accessKey(workspace.id(), "secondary")})
		}},
	}}
}
