package azurerm

import "github.com/tenon-iac/tenon/internal/builtin/kit"

// storageServiceFields are the settings of an account's blob, file and queue services.
func storageServiceFields() []kit.Field {
	days := kit.Attr("days", "days").Between(1, 365)
	return []kit.Field{
		kit.One("blob_properties", "_blob.properties",
			kit.Attr("versioning_enabled", "isVersioningEnabled").Default(false),
			kit.Attr("change_feed_enabled", "changeFeed.enabled").Default(false),
			kit.Attr("change_feed_retention_in_days", "changeFeed.retentionInDays").Between(1, 146000),
			kit.Attr("last_access_time_enabled", "lastAccessTimeTrackingPolicy.enable").Default(false),
			kit.Attr("default_service_version", "defaultServiceVersion"),
			retention("delete_retention_policy", "deleteRetentionPolicy", days.Default(7),
				kit.Attr("permanent_delete_enabled", "allowPermanentDelete").Default(false)),
			retention("container_delete_retention_policy", "containerDeleteRetentionPolicy", days.Default(7)),
			retention("restore_policy", "restorePolicy", days),
			corsRules(),
		).Computed(),
		kit.One("share_properties", "_file.properties",
			retention("retention_policy", "shareDeleteRetentionPolicy", days.Default(7)),
			kit.One("smb", "protocolSettings.smb",
				joined(kit.Attr("versions", "versions"), ";"),
				joined(kit.Attr("authentication_types", "authenticationMethods"), ";"),
				joined(kit.Attr("kerberos_ticket_encryption_type", "kerberosTicketEncryption"), ";"),
				joined(kit.Attr("channel_encryption_type", "channelEncryption"), ";"),
				kit.Attr("multichannel_enabled", "multichannel.enabled"), // only premium shares may be sent it
			).OmitEmpty(),
			corsRules(),
		).Computed(),
		kit.Carry("queue_properties", nil).Computed(),
		kit.Carry("static_website", nil).Lingers(func(kit.Values) bool { return true }),
	}
}

// retention is a block whose absence the API has as a policy that is not enabled.
func retention(block, path string, fields ...kit.Field) kit.Field {
	return adding(kit.One(block, path, fields...), "enabled", true).When(is("enabled", "true")).Otherwise(kit.Doc{"enabled": false})
}

func corsRules() kit.Field {
	return kit.Many("cors_rule", "cors.corsRules",
		kit.Attr("allowed_origins", "allowedOrigins"),
		kit.Attr("allowed_methods", "allowedMethods").OneOf("DELETE", "GET", "HEAD", "MERGE", "POST", "OPTIONS", "PUT", "PATCH"),
		kit.Attr("allowed_headers", "allowedHeaders").Always(),
		kit.Attr("exposed_headers", "exposedHeaders").Always(),
		kit.Attr("max_age_in_seconds", "maxAgeInSeconds").Always())
}
