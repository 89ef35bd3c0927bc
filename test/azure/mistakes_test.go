package azure_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tenon-iac/tenon/internal/builtin/kit"
	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

const (
	apply     = "apply -auto-approve"
	principal = "azurerm_user_assigned_identity.storefront.principal_id"
	container = `resource "azurerm_storage_container" "bootstrap" {`
	typeLine  = `principal_type       = "ServicePrincipal"`
)

func TestMistakes(t *testing.T) {
	t.Parallel()
	const fileIdentity, prefixes = "user_assigned_identity_id = azurerm_user_assigned_identity.node.id", `address_prefixes     = ["10.40.8.0/27"]`
	for name, c := range map[string]struct {
		example, old, new, command string
		want                       []string
	}{
		"identity_id":        {"batch-identity", fileIdentity, `identity_id = "x"`, "validate", []string{"now user_assigned_identity_id"}},
		"identity_reference": {"batch-identity", fileIdentity, "identity_reference {\n}", "validate", []string{"now user_assigned_identity_id"}},
		"address_prefix":     {"registry-records", prefixes, `address_prefix = "10.40.8.0/27"`, "validate", []string{"now address_prefixes"}},
		"network policies": {"registry-records", prefixes, prefixes + "\n enforce_private_link_endpoint_network_policies = true", "validate",
			[]string{"now private_endpoint_network_policies"}},
		"index on the address": {"registry-records", "registry.private_ip_addresses\n", "registry.private_ip_address[1]\n", "validate",
			[]string{"the endpoint's private_ip_addresses"}},
		"index on the connection's address": {"registry-endpoint", "[0].private_ip_address", "[0].private_ip_address[1]", "plan",
			[]string{"the endpoint's private_ip_addresses"}},
		"carried argument": {"batch-identity", `account_tier `, "edge_zone = \"x\"\n account_tier", "plan", []string{"edge_zone", "tenon init -sandbox", "main.tf line"}},
		"carried block":    {"batch-identity", `account_tier `, "static_website {\n}\n account_tier", "plan", []string{"static_website", "tenon init -sandbox"}},
		"unknown type": {"search-role", `output "client_id"`, "resource \"azurerm_key_vault\" \"x\" {\n}\noutput \"client_id\"", "plan",
			[]string{"azurerm_key_vault", "tenon init -sandbox"}},
		"two sources for a file":      {"batch-identity", fileIdentity, "auto_storage_container_name = \"x\"\n storage_container_url = \"y\"", "validate", []string{"exactly one of http_url"}},
		"replica of a Basic registry": {"registry-records", `"Premium"`, `"Basic"`, "validate", []string{`georeplications needs sku = "Premium"`}},
		"a path for a name":           {"search-role", `"rg-catalog"`, `"a/../b"`, "validate", []string{"name must be"}},
		"misspelt role":               {"search-role", "Data Reader", "Data Raeder", "plan", []string{`Did you mean "Search Index Data Reader"?`}},
		"no scope to hold to": {"batch-identity", container, container + "\n encryption_scope_override_enabled = false", "validate",
			[]string{"needs a default_encryption_scope"}},
		"wrong principal": {"search-role", principal, "azurerm_user_assigned_identity.storefront.tenant_id\n timeouts {\n create = \"2s\"\n }", apply,
			[]string{"waiting up to 1m30s for the principal", "not a client ID"}},
		"subnet outside its network": {"registry-records", "10.40.8.0/27", "10.41.8.0/27", apply, []string{"NetcfgSubnetRangeOutsideVnet"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			x := newProject(t, "examples/"+c.example).tenon()
			if name == "wrong principal" {
				x.edit(typeLine, "")
			}
			x.edit(c.old, c.new)
			x.refuses(c.command, c.want...)
		})
	}
}

func TestReplicationLagIsWaitedOut(t *testing.T) {
	t.Parallel()
	x := newProject(t, "examples/search-role").tenon()
	x.edit(typeLine, "")
	x.sandbox.World.SetFaults(sim.Faults{Lag: time.Hour})
	x.apply("-target=azurerm_user_assigned_identity.storefront") // one made in the same run needs no wait
	go func() {
		for t.Context().Err() == nil {
			for _, r := range x.sandbox.World.Requests() {
				if r.Status == http.StatusBadRequest {
					x.sandbox.World.Clock.Advance(time.Hour)
					return
				}
			}
			time.Sleep(20 * time.Millisecond)
		}
	}()
	wantPhrases(t, x.apply(), "for the principal to replicate")
}

func TestARoleMadeInTheSameApplyMayBeNamed(t *testing.T) {
	t.Parallel()
	x := newProject(t, "examples/search-role").tenon()
	x.write("role.tf", `resource "azurerm_role_definition" "own" {
		name  = "Catalog's reader"
		scope = azurerm_resource_group.catalog.id
		permissions { actions = ["*/read"] }
	}`)
	x.edit(`"Search Index Data Reader"`, "azurerm_role_definition.own.name")
	x.apply()
	x.wantNoChanges()
	x.destroyToNothing()
}

func TestRemovingACarriedBlockIsNotSilent(t *testing.T) {
	t.Parallel()
	x := newProject(t, "examples/batch-identity").tenon()
	x.apply()
	x.write(x.stateFile, regexp.MustCompile(`"static_website": *\[\]`).ReplaceAllString(x.read(x.stateFile), `"static_website": [{"index_document": "index.html"}]`))
	wantPhrases(t, x.run("plan", "-detailed-exitcode"), "Argument is not removed", "has static_website", "main.tf line")

	// Unlike a website, the plugin would remove this.
	x.write(x.stateFile, regexp.MustCompile(`"customer_managed_key": *\[\]`).ReplaceAllString(x.read(x.stateFile),
		`"customer_managed_key": [{"key_vault_key_id": "https://vault.vault.azure.net/keys/k"}]`))
	x.refuses("plan", "Removing an argument needs the plugin", "has customer_managed_key", "main.tf line")
	x.edit(`resource "azurerm_storage_account" "assets" {`, `resource "azurerm_storage_account" "assets" {
		lifecycle { ignore_changes = [customer_managed_key] }`)
	x.wantNoChanges()
	x.edit("lifecycle { ignore_changes = [customer_managed_key] }", "")
	x.destroyToNothing()
}

func TestIDsCompareWithoutCase(t *testing.T) {
	t.Parallel()
	x := newProject(t, "examples/search-role").tenon()
	x.apply()
	x.edit("scope                = azurerm_search_service.catalog.id", "scope = upper(azurerm_search_service.catalog.id)")
	x.edit(principal, "upper("+principal+")")
	x.edit(`role_definition_name = "Search Index Data Reader"`, `role_definition_id = "/providers/Microsoft.Authorization/roleDefinitions/1407120A-92aa-4202-b7e9-c0e197c71c8f"`)
	x.wantNoChanges()
}

func TestWhatExistsIsNotTakenOver(t *testing.T) {
	t.Parallel()
	x := newProject(t, "examples/search-role").tenon()
	x.apply()
	x.write("again.tf", `
		resource "azurerm_resource_group" "again" {
			name     = "RG-catalog"
			location = "northeurope"
		}
		resource "azurerm_role_assignment" "again" {
			scope                = azurerm_search_service.catalog.id
			role_definition_name = "Search Index Data Reader"
			principal_id         = `+principal+`
		}`)
	x.refuses(apply, "RG-catalog already exists", "import "+x.objects()["azurerm_role_assignment.storefront_queries"].String("id"))
	for address := range x.objects() {
		if strings.HasSuffix(address, ".again") {
			t.Errorf("%s is in state", address)
		}
	}
}

func TestAGroupThatHoldsMoreIsNotDeleted(t *testing.T) {
	t.Parallel()
	x := newProject(t, "examples/search-role").tenon()
	x.edit(`location = "northeurope"`, "location = \"northeurope\"\n timeouts {\n delete = \"2s\"\n }")
	x.apply()
	stranger := subscription + "/resourceGroups/rg-catalog/providers/Microsoft.ManagedIdentity/userAssignedIdentities/stranger"
	x.send(http.MethodPut, stranger, kit.Doc{"location": "northeurope"})
	x.refuses("destroy -auto-approve", "userAssignedIdentities/stranger", "prevent_deletion_if_contains_resources")
	if x.get(stranger) == nil {
		t.Fatal("the stranger was deleted")
	}
	x.edit("features {}", "features {\n resource_group {\n prevent_deletion_if_contains_resources = false\n }\n }")
	x.destroyToNothing()
}

func TestAWriteOnlyPasswordIsSentButNotStored(t *testing.T) {
	t.Parallel()
	x := newProject(t, "examples/database-endpoints").tenon()
	x.edit("administrator_login_password = var.admin_password", "administrator_login_password_wo = \"Unstored-1\"\n administrator_login_password_wo_version = 1")
	sent := func(password string) (n int) {
		for _, r := range x.sandbox.World.Requests() {
			n += strings.Count(r.Body, password)
		}
		return n
	}
	x.apply()
	x.edit("Unstored-1", "Unstored-2")
	x.wantNoChanges()
	x.edit("_wo_version = 1", "_wo_version = 2")
	x.apply()
	if sent("Unstored-1") != 1 || sent("Unstored-2") != 1 || strings.Contains(x.read(x.stateFile), "Unstored") {
		t.Errorf("the passwords were sent %d and %d times, or stored", sent("Unstored-1"), sent("Unstored-2"))
	}
}

func TestAContainerKeepsItsDataWhenItsAccountIsNamedByID(t *testing.T) {
	t.Parallel()
	x := newProject(t, every).tenon()
	x.apply()
	x.write("storage.tf", strings.Replace(x.read("storage.tf"),
		"storage_account_name = azurerm_storage_account.plain.name", "storage_account_id = azurerm_storage_account.plain.id", 1))
	wantPhrases(t, x.apply(), "0 added, 1 changed, 0 destroyed")
	if id := x.objects()["azurerm_storage_container.by_name"].String("id"); !strings.HasPrefix(id, subscription) {
		t.Errorf("the id is %s", id)
	}
	x.wantNoChanges()
}

func TestOnlySomeChangesOfOneArgumentReplace(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ example, old, inPlace, replacing, address string }{
		{"batch-identity", `"LRS"`, `"GRS"`, `"ZRS"`, "azurerm_storage_account.assets"},
		{"search-role", `"basic"`, `"standard"`, `"free"`, "azurerm_search_service.catalog"},
		{"database-endpoints", `zone                   = "1"`, "storage_mb = 131072", "storage_mb = 65536", "azurerm_postgresql_flexible_server.shard[0]"},
	} {
		x := newProject(t, "examples/"+c.example).tenon()
		x.apply()
		x.edit(c.old, c.inPlace)
		wantPhrases(t, x.apply(), c.address+" will be updated in-place", "0 destroyed")
		x.wantNoChanges()
		x.edit(c.inPlace, c.replacing)
		wantPhrases(t, x.apply(), c.address+" must be replaced")
		x.wantNoChanges()
	}
}
