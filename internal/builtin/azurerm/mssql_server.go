package azurerm

import (
	"context"
	"net/http"

	"github.com/tenon-iac/tenon/internal/builtin/kit"
	"github.com/tenon-iac/tenon/internal/catalog/azure"
)

func mssqlServer() *declared {
	return resource{
		id: inGroup + azure.SQLServer + "/{name}", version: "2023-08-01-preview", slow: true,
		fields: append(passwordFields("administrator_login_password"),
			hostName(), group(), location(), tags(), identity(systemAssigned, userAssigned, bothAssigned),
			publicAccess("properties.publicNetworkAccess").Absent(false),
			kit.Attr("version", "properties.version").OneOf("2.0", "12.0").ForceNew(),
			kit.Attr("administrator_login", "properties.administratorLogin").ForceNew(),
			kit.Attr("minimum_tls_version", "properties.minimalTlsVersion").OneOf("1.0", "1.1", "1.2", "Disabled").Default("1.2").Absent("Disabled").
				Codec(swapping("Disabled", "None"), swapping("None", "Disabled")),
			kit.Attr("outbound_network_restriction_enabled", "properties.restrictOutboundNetworkAccess").Words("Enabled", "Disabled").Default(false),
			referenceTo(identityID, "primary_user_assigned_identity_id", "properties.primaryUserAssignedIdentityId"),
			kit.Attr("transparent_data_encryption_key_vault_key_id", "properties.keyId"),
			kit.Attr("connection_policy", "_connection.properties.connectionType").Enum("Default", "Proxy", "Redirect").Default("Default"),
			kit.Attr("express_vulnerability_assessment_enabled", "_assessment.properties.state").Words("Enabled", "Disabled").Default(false),
			adding(kit.One("azuread_administrator", "properties.administrators",
				kit.Attr("login_username", "login"),
				guid("object_id", "sid"),
				guid("tenant_id", "tenantId"),
				kit.Attr("azuread_authentication_only", "azureADOnlyAuthentication"),
			), "administratorType", "ActiveDirectory").When(func(admin kit.Doc) bool { return admin.String("sid") != "" }),
			kit.Attr("fully_qualified_domain_name", "properties.fullyQualifiedDomainName"),
			kit.Attr("restorable_dropped_database_ids", "_dropped").Wrapped("id"),
		),
		sides: map[string]side{
			"_connection": {path: "connectionPolicies/default"},
			"_assessment": {path: "sqlVulnerabilityAssessments/default"},
		},
		validate: validateSQLServer, prepare: prepareSQLServer,
		enrich: func(ctx context.Context, t target, _ *kit.Op, doc kit.Doc) error {
			dropped, err := t.list(ctx, "restorableDroppedDatabases")
			doc.Set("_dropped", dropped)
			return err
		},
	}.declare()
}

// swapping is half of a codec that spells one word differently.
func swapping(from, to string) func(any) any {
	return func(v any) any {
		if v == from {
			return to
		}
		return v
	}
}

const entraOnly = "azuread_administrator.azuread_authentication_only"

func validateSQLServer(config kit.Values) error {
	const password = "administrator_login_password"
	lacksLogin := config.Lacks("administrator_login") || config.Lacks(password) && config.Lacks(password+"_wo")
	if lacksLogin && config.Known(entraOnly) && !config.Bool(entraOnly) {
		return conflict("administrator_login", "Set administrator_login and a password, or an azuread_administrator with azuread_authentication_only = true.")
	}
	return validatePassword(config, password)
}

// prepareSQLServer changes the Entra administrator through its own resources,
// since the server takes one only when it is created.
func prepareSQLServer(ctx context.Context, t target, op *kit.Op, body kit.Doc) error {
	sendPassword(op, body, "administrator_login_password")
	if op.IsNew() || !op.Changed("azuread_administrator") {
		return nil
	}
	setEntraOnly := func(only bool) error {
		return t.send(ctx, http.MethodPut, "azureADOnlyAuthentications/Default", kit.Doc{}.Set("properties.azureADOnlyAuthentication", only))
	}
	if op.Prior.Bool(entraOnly) && !op.Bool(entraOnly) {
		if err := setEntraOnly(false); err != nil {
			return err
		}
	}
	admin := body.Doc("properties.administrators").Clone()
	if admin == nil {
		return t.removeChild(ctx, "administrators", "ActiveDirectory")
	}
	admin.Delete("azureADOnlyAuthentication")
	if err := t.send(ctx, http.MethodPut, "administrators/ActiveDirectory", kit.Doc{"properties": admin}); err != nil || !op.Bool(entraOnly) {
		return err
	}
	return setEntraOnly(true)
}
