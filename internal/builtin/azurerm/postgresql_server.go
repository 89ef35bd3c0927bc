package azurerm

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/tenon-iac/tenon/internal/builtin/kit"
	"github.com/tenon-iac/tenon/internal/catalog/azure"
)

func postgresqlServer() *declared {
	const password = "administrator_login_password"
	return resource{
		id: inGroup + azure.PostgreSQLServer + "/{name}", version: "2017-12-01", slow: true, patch: true,
		fields: append(passwordFields(password),
			hostName(), group(), location(), tags(),
			identityBlock(identityType(systemAssigned), kit.Attr("principal_id", "principalId"), kit.Attr("tenant_id", "tenantId")),
			publicAccess("properties.publicNetworkAccess").Absent(false),
			kit.Attr("sku_name", "sku").Match(`(B|GP|MO)_Gen[45]_\d+`, "a tier, a family and a number of cores, such as GP_Gen5_2").
				Codec(singleServerSKU, func(sku any) any { return kit.AsDoc(sku).Get("name") }),
			kit.Attr("version", "properties.version").OneOf("9.5", "9.6", "10", "10.0", "10.2", "11").Same(sameBut(".0")).ForceNew(),
			kit.Attr("administrator_login", "properties.administratorLogin").ForceNew(),
			kit.Attr("ssl_enforcement_enabled", "properties.sslEnforcement").Words("Enabled", "Disabled"),
			kit.Attr("ssl_minimal_tls_version_enforced", "properties.minimalTlsVersion").Enum("TLSEnforcementDisabled", "TLS1_0", "TLS1_1", "TLS1_2").Default("TLS1_2").Absent(""),
			kit.Attr("infrastructure_encryption_enabled", "properties.infrastructureEncryption").Words("Enabled", "Disabled").ForceNew(),
			kit.Attr("storage_mb", "properties.storageProfile.storageMB").Between(5120, 16777216),
			kit.Attr("auto_grow_enabled", "properties.storageProfile.storageAutogrow").Words("Enabled", "Disabled").Default(true).Absent(false),
			kit.Attr("backup_retention_days", "properties.storageProfile.backupRetentionDays").Between(7, 35),
			kit.Attr("geo_redundant_backup_enabled", "properties.storageProfile.geoRedundantBackup").Words("Enabled", "Disabled").Default(false).ForceNew(),
			kit.Carry("create_mode", "Default"),
			kit.Attr("fqdn", "properties.fullyQualifiedDomainName"),
		),
		validate: func(config kit.Values) error {
			if config.String("ssl_enforcement_enabled") == "false" && config.Known("ssl_minimal_tls_version_enforced") &&
				config.String("ssl_minimal_tls_version_enforced") != "TLSEnforcementDisabled" {
				return conflict("ssl_enforcement_enabled", `Without SSL enforcement, set ssl_minimal_tls_version_enforced = "TLSEnforcementDisabled".`)
			}
			return validatePassword(config, password)
		},
		plan: func(_ context.Context, _ *client, p *kit.Plan) error {
			// A server cannot move to or from the Basic tier.
			if p.Known("sku_name") && strings.HasPrefix(p.Prior.String("sku_name"), "B_") != strings.HasPrefix(p.String("sku_name"), "B_") {
				p.Replace("sku_name")
			}
			return nil
		},
		prepare: func(_ context.Context, _ target, op *kit.Op, body kit.Doc) error {
			if sendPassword(op, body, password); op.IsNew() {
				body.Set("properties.createMode", "Default")
			}
			return nil
		},
	}.declare()
}

func singleServerSKU(v any) any {
	tier, rest, _ := strings.Cut(kit.Text(v), "_")
	family, cores, _ := strings.Cut(rest, "_")
	tiers := map[string]string{"B": "Basic", "GP": "GeneralPurpose", "MO": "MemoryOptimized"}
	return kit.Doc{"name": v, "tier": tiers[tier], "family": family, "capacity": json.Number(cores)}
}
