package azure

import "github.com/tenon-iac/tenon/internal/catalog"

// ARM types.
const (
	CosmosAccount        = "Microsoft.DocumentDB/databaseAccounts"
	CosmosDatabase       = CosmosAccount + "/sqlDatabases"
	CosmosContainer      = CosmosDatabase + "/containers"
	CosmosRoleDefinition = CosmosAccount + "/sqlRoleDefinitions"
	MongoCluster         = "Microsoft.DocumentDB/mongoClusters"
)

var _ = define(service{
	types: []Type{
		{Terraform: "azurerm_cosmosdb_account", ARM: CosmosAccount, Principals: system},
		{Terraform: "azurerm_cosmosdb_sql_database", ARM: CosmosDatabase, parentNames: []string{"account_name"}},
		{Terraform: "azurerm_cosmosdb_sql_container", ARM: CosmosContainer, parentNames: []string{"account_name", "database_name"}},
		{Terraform: "azurerm_cosmosdb_sql_role_definition", ARM: CosmosRoleDefinition, IDs: []catalog.Template{
			groupID + "/providers/" + CosmosAccount + "/{account_name}/sqlRoleDefinitions/{role_definition_id}",
		}},
		{Terraform: "azurerm_mongo_cluster", ARM: MongoCluster},
	},
	links: []Link{
		{ARM: CosmosAccount, Group: "Sql", Zones: zones("privatelink.documents.azure.com"), domain: "documents.azure.com"},
		{ARM: CosmosAccount, Group: "SqlDedicated", Zones: zones("privatelink.sqlx.cosmos.azure.com"), domain: "sqlx.cosmos.azure.com"},
		{ARM: CosmosAccount, Group: "MongoDB", Zones: zones("privatelink.mongo.cosmos.azure.com"), domain: "mongo.cosmos.azure.com"},
		{ARM: CosmosAccount, Group: "Cassandra", Zones: zones("privatelink.cassandra.cosmos.azure.com"), domain: "cassandra.cosmos.azure.com"},
		{ARM: CosmosAccount, Group: "Gremlin", Zones: zones("privatelink.gremlin.cosmos.azure.com"), domain: "gremlin.cosmos.azure.com"},
		{ARM: CosmosAccount, Group: "Table", Zones: zones("privatelink.table.cosmos.azure.com"), domain: "table.cosmos.azure.com"},
		{ARM: CosmosAccount, Group: "Analytical", Zones: zones("privatelink.analytics.cosmos.azure.com"), domain: "analytics.cosmos.azure.com"},
		{ARM: MongoCluster, Group: "MongoCluster", Zones: zones("privatelink.mongocluster.cosmos.azure.com")},
	},
})

// The names of the CosmosRoles.
const (
	CosmosDataReader      = "Cosmos DB Built-in Data Reader"
	CosmosDataContributor = "Cosmos DB Built-in Data Contributor"
)

// CosmosRole is a role that every account has among its sqlRoleDefinitions. ARM does not know it.
type CosmosRole struct {
	ID, Name    string
	DataActions []string
}

// CosmosRoles are from Microsoft's page "Configure role-based access control for your Azure Cosmos DB account".
var CosmosRoles = []CosmosRole{
	{"00000000-0000-0000-0000-000000000001", CosmosDataReader, []string{
		CosmosAccount + "/readMetadata", CosmosContainer + "/items/read", CosmosContainer + "/executeQuery", CosmosContainer + "/readChangeFeed",
	}},
	{"00000000-0000-0000-0000-000000000002", CosmosDataContributor, []string{CosmosAccount + "/readMetadata", CosmosContainer + "/*"}},
}
