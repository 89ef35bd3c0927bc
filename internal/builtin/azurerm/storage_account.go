package azurerm

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/tenon-iac/tenon/internal/builtin/kit"
	"github.com/tenon-iac/tenon/internal/catalog/azure"
	"github.com/tenon-iac/tenon/internal/cloud/arm"
)

const (
	storageID      arm.Template = inGroup + azure.StorageAccount + "/{name}"
	storageVersion              = "2025-08-01"
)

func storageAccount() *declared {
	return resource{
		id: storageID, version: storageVersion, slow: true,
		fields: slices.Concat(storageFields(), storageNetworkFields(), storageServiceFields(), storageAccessFields()),
		sides: map[string]side{
			"_blob": {"blobServices/default", func(account kit.Doc) bool { return account.String("kind") != "FileStorage" }},
			"_file": {"fileServices/default", hasFileService},
		},
		renamed: map[string]string{
			"enable_https_traffic_only": "It is now https_traffic_only_enabled.",
			"allow_blob_public_access":  "It is now allow_nested_items_to_be_public.",
		},
		validate: validateStorage, plan: planStorage, prepare: prepareStorage, enrich: readStorageKeys,
	}.declare()
}

func hasFileService(account kit.Doc) bool {
	kind := account.String("kind")
	return kind == "FileStorage" || strings.HasPrefix(kind, "Storage") && strings.HasPrefix(account.String("sku.name"), "Standard")
}

func storageFields() []kit.Field {
	keyType := func(service string) kit.Field {
		return kit.Attr(service+"_encryption_key_type", "properties.encryption.services."+service+".keyType").Enum("Service", "Account").Default("Service").ForceNew()
	}
	return []kit.Field{
		accountName(), group(), location(), tags(), identity(systemAssigned, userAssigned, bothAssigned),
		kit.Attr("account_kind", "kind").Enum("StorageV2", "Storage", "BlobStorage", "BlockBlobStorage", "FileStorage").Default("StorageV2"),
		kit.Local("account_tier").OneOf("Standard", "Premium").ForceNew().Derive(func(doc kit.Doc) any {
			tier, _, _ := strings.Cut(doc.String("sku.name"), "_")
			return strings.TrimSuffix(tier, "V2")
		}),
		kit.Local("account_replication_type").OneOf("LRS", "GRS", "RAGRS", "ZRS", "GZRS", "RAGZRS").
			Derive(func(doc kit.Doc) any { _, kind, _ := strings.Cut(doc.String("sku.name"), "_"); return kind }).
			Write(func(doc kit.Doc, v kit.Values) {
				tier, _, _ := strings.Cut(doc.String("sku.name"), "_") // which may end in a billing model
				doc.Set("sku", kit.Doc{"name": cmp.Or(tier, v.String("account_tier")) + "_" + v.String("account_replication_type")})
			}),
		kit.Attr("access_tier", "properties.accessTier").Enum("Hot", "Cool", "Cold", "Smart", "Premium"),
		kit.Attr("https_traffic_only_enabled", "properties.supportsHttpsTrafficOnly").Default(true).Absent(false),
		kit.Attr("min_tls_version", "properties.minimumTlsVersion").Enum("TLS1_0", "TLS1_1", "TLS1_2").Default("TLS1_2").Absent("TLS1_0"),
		kit.Attr("allow_nested_items_to_be_public", "properties.allowBlobPublicAccess").Default(true),
		kit.Attr("shared_access_key_enabled", "properties.allowSharedKeyAccess").Default(true),
		kit.Attr("default_to_oauth_authentication", "properties.defaultToOAuthAuthentication").Default(false),
		kit.Attr("cross_tenant_replication_enabled", "properties.allowCrossTenantReplication").Default(false),
		kit.Attr("allowed_copy_scope", "properties.allowedCopyScope").Enum("AAD", "PrivateLink", "All"),
		kit.Attr("is_hns_enabled", "properties.isHnsEnabled").Default(false).ForceNew(),
		kit.Attr("nfsv3_enabled", "properties.isNfsV3Enabled").Default(false).ForceNew(),
		kit.Attr("sftp_enabled", "properties.isSftpEnabled").Default(false),
		kit.Attr("local_user_enabled", "properties.isLocalUserEnabled").Default(true),
		kit.Attr("large_file_share_enabled", "properties.largeFileSharesState").Words("Enabled", "Disabled"),
		kit.Attr("infrastructure_encryption_enabled", "properties.encryption.requireInfrastructureEncryption").Default(false).ForceNew(),
		keyType("queue"), keyType("table"),
		kit.One("sas_policy", "properties.sasPolicy",
			kit.Attr("expiration_period", "sasExpirationPeriod"),
			kit.Attr("expiration_action", "expirationAction").Enum("Log", "Block").Default("Log")),
		adding(kit.One("immutability_policy", "properties.immutableStorageWithVersioning",
			kit.Attr("state", "immutabilityPolicy.state").Enum("Disabled", "Unlocked", "Locked"),
			kit.Attr("period_since_creation_in_days", "immutabilityPolicy.immutabilityPeriodSinceCreationInDays").Between(1, 146000),
			kit.Attr("allow_protected_append_writes", "immutabilityPolicy.allowProtectedAppendWrites"),
		), "enabled", true).When(func(doc kit.Doc) bool { return doc.Doc("immutabilityPolicy") != nil }),
		kit.One("azure_files_authentication", "properties.azureFilesIdentityBasedAuthentication",
			kit.Attr("directory_type", "directoryServiceOptions").Enum("AADDS", "AD", "AADKERB"),
			kit.Attr("default_share_level_permission", "defaultSharePermission").Default("None"),
			kit.One("active_directory", "activeDirectoryProperties",
				kit.Attr("domain_name", "domainName"),
				guid("domain_guid", "domainGuid"),
				kit.Attr("domain_sid", "domainSid"),
				kit.Attr("storage_sid", "azureStorageSid"),
				kit.Attr("forest_name", "forestName"),
				kit.Attr("netbios_domain_name", "netBiosDomainName"),
			).Computed(),
		).When(func(doc kit.Doc) bool { return !is("directoryServiceOptions", "None")(doc) }).Otherwise(kit.Doc{"directoryServiceOptions": "None"}),
		kit.Attr("primary_location", "properties.primaryLocation"),
		kit.Attr("secondary_location", "properties.secondaryLocation").Follows("account_replication_type"),
	}
}

func storageNetworkFields() []kit.Field {
	return []kit.Field{
		publicAccess("properties.publicNetworkAccess"),
		kit.Attr("dns_endpoint_type", "properties.dnsEndpointType").Enum("Standard", "AzureDnsZone").Default("Standard").ForceNew(),
		kit.One("network_rules", "properties.networkAcls",
			kit.Attr("default_action", "defaultAction").Enum("Allow", "Deny").Absent("Allow"),
			joined(kit.Attr("bypass", "bypass").Enum("AzureServices", "Logging", "Metrics", "None").Absent([]string{"AzureServices"}), ", "),
			ipRange("ip_rules", "ipRules").Wrapped("value"),
			referenceTo(subnetID, "virtual_network_subnet_ids", "virtualNetworkRules").Wrapped("id"),
			kit.Many("private_link_access", "resourceAccessRules",
				reference("endpoint_resource_id", "resourceId"),
				guid("endpoint_tenant_id", "tenantId"),
			).Key("endpoint_resource_id"),
		).Computed().OmitEmpty(),
		kit.One("custom_domain", "properties.customDomain",
			kit.Attr("name", "name"),
			kit.Attr("use_subdomain", "useSubDomainName").Default(false).Sticky(),
		).When(func(domain kit.Doc) bool { return domain.String("name") != "" }),
		kit.One("routing", "properties.routingPreference",
			kit.Attr("choice", "routingChoice").Enum("MicrosoftRouting", "InternetRouting").Default("MicrosoftRouting"),
			kit.Attr("publish_internet_endpoints", "publishInternetEndpoints").Default(false),
			kit.Attr("publish_microsoft_endpoints", "publishMicrosoftEndpoints").Default(false),
		).Computed(),
	}
}

// storageAccessFields are the keys, and the endpoint and host of each service by each route.
func storageAccessFields() []kit.Field {
	var fields []kit.Field
	for i, site := range []string{"primary", "secondary"} {
		sources := []string{"routing", "account_kind"}
		if site == "secondary" {
			sources = append(sources, "account_replication_type")
		}
		fields = append(fields,
			kit.Attr(site+"_access_key", fmt.Sprintf("_keys.keys.%d.value", i)).Sticky(),
			kit.Attr(site+"_connection_string", "_"+site+".all").Sticky(),
			kit.Attr(site+"_blob_connection_string", "_"+site+".blob").Sticky().Follows(sources...))
		for _, service := range []string{"blob", "dfs", "file", "queue", "table", "web"} {
			for route, within := range map[string]string{"": "", "_microsoft": "microsoftEndpoints.", "_internet": "internetEndpoints."} {
				if route == "_internet" && (service == "queue" || service == "table") {
					continue
				}
				attribute, path := site+"_"+service+route, "properties."+site+"Endpoints."+within+service
				endpoint, host := kit.Attr(attribute+"_endpoint", path), kit.Attr(attribute+"_host", path).Codec(nil, hostOf)
				if route != "" || site == "secondary" {
					endpoint, host = endpoint.Follows(sources...), host.Follows(sources...)
				}
				fields = append(fields, endpoint, host)
			}
		}
	}
	return fields
}

func hostOf(endpoint any) any {
	parsed, err := url.Parse(kit.Text(endpoint))
	if err != nil {
		return nil
	}
	return parsed.Host
}

func validateStorage(config kit.Values) error {
	for _, attribute := range []string{"nfsv3_enabled", "sftp_enabled"} {
		if config.Bool(attribute) && config.Known("is_hns_enabled") && !config.Bool("is_hns_enabled") {
			return conflict(attribute, "%s needs is_hns_enabled = true.", attribute)
		}
	}
	return nil
}

// planStorage replaces the account for the changes that Azure cannot make in place.
func planStorage(_ context.Context, _ *client, p *kit.Plan) error {
	const replication = "account_replication_type"
	if p.Known(replication) && strings.Contains(p.Prior.String(replication), "Z") != strings.Contains(p.String(replication), "Z") {
		p.Replace(replication)
	}
	if p.Prior.String("account_kind") != "Storage" || p.String("account_kind") != "StorageV2" {
		p.Replace("account_kind")
	}
	if p.Prior.Has("immutability_policy") != p.Has("immutability_policy") && p.Get("immutability_policy").IsKnown() {
		p.Replace("immutability_policy")
	}
	if p.Prior.Bool("large_file_share_enabled") {
		p.Replace("large_file_share_enabled")
	}
	return nil
}

func prepareStorage(ctx context.Context, t target, op *kit.Op, body kit.Doc) error {
	if op.IsNew() {
		body.Set("properties.encryption.keySource", "Microsoft.Storage")
		if kind := op.String("account_kind"); !op.Has("access_tier") && (kind == "BlobStorage" || kind == "StorageV2") {
			body.Set("properties.accessTier", "Hot")
		}
	}
	if op.Changed("custom_domain") && op.Lacks("custom_domain") {
		body.Set("properties.customDomain.name", "")
	}
	for _, rule := range body.Docs("properties.networkAcls.resourceAccessRules") {
		if rule.String("tenantId") == "" {
			caller, err := t.Caller(ctx)
			if err != nil {
				return err
			}
			rule.Set("tenantId", caller.TenantID)
		}
	}
	return nil
}

func readStorageKeys(ctx context.Context, t target, _ *kit.Op, doc kit.Doc) error {
	keys, err := t.secrets(ctx, "listKeys")
	if doc.Set("_keys", keys); keys == nil {
		return err
	}
	cloud, _, err := t.Credential(ctx)
	for i, site := range []string{"primary", "secondary"} {
		account := fmt.Sprintf("AccountName=%s;AccountKey=%s", t.id.Name(), keys.String(fmt.Sprintf("keys.%d.value", i)))
		doc.Set("_"+site, kit.Doc{"all": "DefaultEndpointsProtocol=https;" + account + ";EndpointSuffix=" + cloud.StorageSuffix, "blob": ""})
		if blob := doc.String("properties." + site + "Endpoints.blob"); blob != "" {
			doc.Set("_"+site+".blob", "DefaultEndpointsProtocol=https;BlobEndpoint="+blob+";"+account)
		}
	}
	return err
}
