package azurerm

import (
	"context"
	"net/http"
	"strconv"
	"strings"

	"github.com/tenon-iac/tenon/internal/builtin/kit"
	"github.com/tenon-iac/tenon/internal/catalog/azure"
)

const flexiblePassword = "administrator_password"

func postgresqlFlexibleServer() *declared {
	return resource{
		id: inGroup + azure.PostgreSQLFlexibleServer + "/{name}", version: "2025-08-01", slow: true, patch: true,
		fields: append(passwordFields(flexiblePassword),
			hostName(), group(), location(), tags(), identity(systemAssigned, userAssigned, bothAssigned),
			publicAccess("properties.network.publicNetworkAccess").Absent(false),
			kit.Attr("sku_name", "sku").Match(`(B|GP|MO)_Standard_\w+`, "a tier and a size, such as GP_Standard_D2s_v3").Codec(flexibleSKU, flexibleSKUName),
			kit.Attr("version", "properties.version").Match(`1[1-9]`, "a major version from 11 on"),
			kit.Attr("administrator_login", "properties.administratorLogin"),
			kit.Attr("zone", "properties.availabilityZone").Computed(), // Azure chooses one
			kit.Attr("storage_mb", "properties.storage.storageSizeGB").Codec(scaled(1, 1024), scaled(1024, 1)).OneOf(
				"32768", "65536", "131072", "262144", "524288", "1048576", "2097152", "4193280", "4194304", "8388608", "16777216", "33553408"),
			kit.Attr("storage_tier", "properties.storage.tier").Follows("storage_mb").
				OneOf("P4", "P6", "P10", "P15", "P20", "P30", "P40", "P50", "P60", "P70", "P80"),
			kit.Attr("auto_grow_enabled", "properties.storage.autoGrow").Words("Enabled", "Disabled").Default(false),
			kit.Attr("backup_retention_days", "properties.backup.backupRetentionDays").Between(7, 35),
			kit.Attr("geo_redundant_backup_enabled", "properties.backup.geoRedundantBackup").Words("Enabled", "Disabled").Default(false).ForceNew(),
			referenceTo(subnetID, "delegated_subnet_id", "properties.network.delegatedSubnetResourceId").ForceNew(),
			referenceTo(zoneID, "private_dns_zone_id", "properties.network.privateDnsZoneArmResourceId"),
			kit.Local("create_mode").OneOf("Default", "GeoRestore", "PointInTimeRestore", "Replica", "ReviveDropped", "Update"),
			reference("source_server_id", ""),
			kit.Local("point_in_time_restore_time_in_utc"),
			kit.One("authentication", "properties.authConfig",
				kit.Attr("active_directory_auth_enabled", "activeDirectoryAuth").Words("Enabled", "Disabled").Default(false),
				kit.Attr("password_auth_enabled", "passwordAuth").Words("Enabled", "Disabled").Default(true),
				guid("tenant_id", "tenantId"),
			).Computed(),
			kit.One("high_availability", "properties.highAvailability",
				kit.Attr("mode", "mode").Enum("SameZone", "ZoneRedundant"),
				kit.Attr("standby_availability_zone", "standbyAvailabilityZone").Computed(),
			).When(func(doc kit.Doc) bool { return doc.String("mode") != "" && !is("mode", "Disabled")(doc) }).Otherwise(kit.Doc{"mode": "Disabled"}),
			adding(kit.One("maintenance_window", "properties.maintenanceWindow",
				kit.Attr("day_of_week", "dayOfWeek").Between(0, 6).Default(0),
				kit.Attr("start_hour", "startHour").Between(0, 23).Default(0),
				kit.Attr("start_minute", "startMinute").Between(0, 59).Default(0),
			), "customWindow", "Enabled").When(is("customWindow", "Enabled")).Otherwise(kit.Doc{"customWindow": "Disabled"}),
			kit.Attr("fqdn", "properties.fullyQualifiedDomainName"),
		),
		validate: validateFlexibleServer, plan: planFlexibleServer, prepare: prepareFlexibleServer,
		finish: func(ctx context.Context, t target, op *kit.Op) error {
			if !op.IsNew() || !op.Has("maintenance_window") {
				return nil
			}
			const window = "properties.maintenanceWindow" // which only an update may set
			return t.send(ctx, http.MethodPatch, "", kit.Doc{}.Set(window, op.Body().Get(window)))
		},
	}.declare()
}

func flexibleTiers() map[string]string {
	return map[string]string{"B": "Burstable", "GP": "GeneralPurpose", "MO": "MemoryOptimized"}
}

func flexibleSKU(v any) any {
	prefix, size, _ := strings.Cut(kit.Text(v), "_")
	return kit.Doc{"name": size, "tier": flexibleTiers()[prefix]}
}

func flexibleSKUName(v any) any {
	for prefix, tier := range flexibleTiers() {
		if sku := kit.AsDoc(v); is("tier", tier)(sku) {
			return prefix + "_" + sku.String("name")
		}
	}
	return nil
}

// scaled is half of a codec that changes a number's unit.
func scaled(times, over int64) func(any) any {
	return func(v any) any {
		n, _ := strconv.ParseInt(kit.Text(v), 10, 64)
		return n * times / over
	}
}

func validateFlexibleServer(config kit.Values) error {
	if config.Has("delegated_subnet_id") && (config.Bool("public_network_access_enabled") || config.Lacks("public_network_access_enabled")) {
		return conflict("delegated_subnet_id", "A server in a subnet needs public_network_access_enabled = false.")
	}
	return validatePassword(config, flexiblePassword)
}

func planFlexibleServer(_ context.Context, _ *client, p *kit.Plan) error {
	if p.IsNew() {
		return requireForNewServer(p.Config)
	}
	if p.Changed("name", "resource_group_name", "location") {
		return nil // another server altogether
	}
	if p.Prior.Bool("auto_grow_enabled") && p.Known("storage_mb") && p.Int("storage_mb") < p.Prior.Int("storage_mb") {
		return kit.Invalid("storage_mb", "Storage cannot shrink",
			"The server has %d MB, and grows by itself. Set storage_mb to that, or leave it out. "+
				"For a smaller server, which starts empty, first apply auto_grow_enabled = false.", p.Prior.Int("storage_mb"))
	}
	// These only go up.
	for _, attribute := range []string{"storage_mb", "version"} {
		if p.Known(attribute) && p.Int(attribute) < p.Prior.Int(attribute) {
			p.Replace(attribute)
		}
	}
	// These can be supplied later, as they must be after an import, but not changed.
	for _, attribute := range []string{"administrator_login", "source_server_id", "point_in_time_restore_time_in_utc"} {
		if p.Prior.Has(attribute) {
			p.Replace(attribute)
		}
	}
	if p.Changed("zone") && p.Prior.Has("zone") && p.Known("zone") {
		return kit.Invalid("zone", "Zone cannot be changed", "The server is in zone %s. Set zone to that, or leave it out; a failover is made with the Azure CLI.", p.Prior.String("zone"))
	}
	return nil
}

func requireForNewServer(config kit.Values) error {
	needs := []string{"source_server_id"}
	switch mode := config.String("create_mode"); {
	case !config.Known("create_mode"):
		return nil
	case mode == "" || mode == "Default":
		needs = []string{"sku_name", "version"}
		if auth := "authentication.password_auth_enabled"; config.Known(auth) && config.String(auth) != "false" {
			if needs = append(needs, "administrator_login"); config.Lacks(flexiblePassword + "_wo") {
				needs = append(needs, flexiblePassword)
			}
		}
	case mode == "Update":
		return conflict("create_mode", `create_mode = "Update" is for a server that exists.`)
	}
	for _, attribute := range needs {
		if config.Lacks(attribute) {
			return kit.Invalid(attribute, "Missing required argument", "A new server needs %s.", attribute)
		}
	}
	return nil
}

func prepareFlexibleServer(_ context.Context, _ target, op *kit.Op, body kit.Doc) error {
	sendPassword(op, body, flexiblePassword)
	if !op.IsNew() {
		if !op.Known("storage_tier") {
			body.Delete("properties.storage.tier") // the old tier may be too low for the new size
		}
		if op.Changed("version") {
			body.Set("properties.createMode", "Update")
		}
		return nil
	}
	body.Delete("properties.maintenanceWindow")
	for attribute, property := range map[string]string{
		"create_mode": "createMode", "source_server_id": "sourceServerResourceId", "point_in_time_restore_time_in_utc": "pointInTimeUTC",
	} {
		if op.Has(attribute) {
			body.Set("properties."+property, op.String(attribute))
		}
	}
	if !op.Has("storage_mb") && !op.Has("source_server_id") {
		body.Set("properties.storage.storageSizeGB", 32)
	}
	return nil
}
