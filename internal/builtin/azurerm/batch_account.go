package azurerm

import (
	"context"
	"slices"

	"github.com/tenon-iac/tenon/internal/builtin/kit"
	"github.com/tenon-iac/tenon/internal/catalog/azure"
)

const batchVersion = "2024-07-01"

func batchAccount() *declared {
	access := func(block, path string) kit.Field {
		return kit.One(block, path,
			kit.Attr("default_action", "defaultAction").Enum("Allow", "Deny").Default("Deny"),
			kit.Many("ip_rule", "ipRules", ipRange("ip_range", "value"), kit.Attr("action", "action").Enum("Allow").Default("Allow")))
	}
	return resource{
		id: inGroup + azure.BatchAccount + "/{name}", version: batchVersion,
		fields: []kit.Field{
			accountName(), group(), location(), tags(), identity(systemAssigned, userAssigned),
			publicAccess("properties.publicNetworkAccess").Sticky(),
			kit.Attr("pool_allocation_mode", "properties.poolAllocationMode").Enum("BatchService", "UserSubscription").Default("BatchService"),
			kit.Attr("allowed_authentication_modes", "properties.allowedAuthenticationModes").Enum("AAD", "SharedKey", "TaskAuthenticationToken"),
			referenceTo(storageID, "storage_account_id", "properties.autoStorage.storageAccountId"),
			kit.Attr("storage_account_authentication_mode", "properties.autoStorage.authenticationMode").Enum("StorageKeys", "BatchAccountManagedIdentity"),
			identityReference("storage_account_node_identity", "properties.autoStorage.nodeIdentityReference"),
			kit.One("key_vault_reference", "properties.keyVaultReference", reference("id", "id"), kit.Attr("url", "url")),
			adding(kit.One("encryption", "properties.encryption",
				kit.Attr("key_vault_key_id", "keyVaultProperties.keyIdentifier"),
			), "keySource", "Microsoft.KeyVault").When(is("keySource", "Microsoft.KeyVault")).Otherwise(kit.Doc{"keySource": "Microsoft.Batch"}),
			kit.One("network_profile", "properties.networkProfile",
				access("account_access", "accountAccess"),
				access("node_management_access", "nodeManagementAccess")),
			kit.Attr("account_endpoint", "properties.accountEndpoint"),
			kit.Attr("primary_access_key", "_keys.primary").Sticky().Follows("allowed_authentication_modes"),
			kit.Attr("secondary_access_key", "_keys.secondary").Sticky().Follows("allowed_authentication_modes"),
		},
		validate: validateBatchAccount, enrich: readBatchKeys,
		prepare: func(_ context.Context, _ target, op *kit.Op, body kit.Doc) error {
			if !op.Has("storage_account_id") {
				body.Delete("properties.autoStorage")
			}
			return nil
		},
	}.declare()
}

// identityReference is how Batch names one of the identities of a pool or an account.
func identityReference(attribute, path string) kit.Field {
	return referenceTo(identityID, attribute, path).Inside("resourceId")
}

func validateBatchAccount(config kit.Values) error {
	const storage, mode = "storage_account_id", "storage_account_authentication_mode"
	switch {
	case config.Has(storage) && config.Lacks(mode):
		return conflict(storage, "%s needs %s.", storage, mode)
	case config.Lacks(storage) && (config.Has(mode) || config.Has("storage_account_node_identity")):
		return conflict(mode, "%s and storage_account_node_identity need %s.", mode, storage)
	case config.String(mode) == "BatchAccountManagedIdentity" && config.Lacks("identity"):
		return conflict(mode, "BatchAccountManagedIdentity needs an identity block.")
	case config.String("pool_allocation_mode") == "UserSubscription" && config.Lacks("key_vault_reference"):
		return conflict("pool_allocation_mode", "UserSubscription needs a key_vault_reference block.")
	}
	return nil
}

func readBatchKeys(ctx context.Context, t target, _ *kit.Op, doc kit.Doc) (err error) {
	keys := kit.Doc{"primary": "", "secondary": ""}
	modes := doc.Strings("properties.allowedAuthenticationModes")
	if !is("properties.poolAllocationMode", "UserSubscription")(doc) && (len(modes) == 0 || slices.Contains(modes, "SharedKey")) {
		keys, err = t.secrets(ctx, "listKeys")
	}
	doc.Set("_keys", keys)
	return err
}
