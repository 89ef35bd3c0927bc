package azure_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

const oldAccount = `
provider "azurerm" {
  features {}
}
import {
  to = azurerm_storage_account.old
  id = "` + stateAccount + `"
}
resource "azurerm_storage_account" "old" {
  name                     = "states"
  resource_group_name      = "rg-state"
  location                 = "northeurope"
  account_tier             = "Standard"
  account_replication_type = "LRS"
  min_tls_version          = "TLS1_0"
}
`

func TestAnOmittedSettingDoesNotOpenAnAccount(t *testing.T) {
	t.Parallel()
	x := newProject(t, "").tenon()
	x.sandbox.World.SetFaults(sim.Faults{Sparse: true})
	x.makeAccount()
	x.write("main.tf", oldAccount)
	wantPhrases(t, x.apply(), "1 imported, 0 added, 0 changed")
	x.edit(`"TLS1_0"`, `"TLS1_2"`)
	x.apply()
	if public := x.get(stateAccount).Get("properties.allowBlobPublicAccess"); public != nil {
		t.Errorf("allowBlobPublicAccess became %v", public)
	}
	x.edit("min_tls_version", "allow_nested_items_to_be_public = false\nmin_tls_version")
	x.apply()
	if public := x.get(stateAccount).Get("properties.allowBlobPublicAccess"); public != false {
		t.Errorf("allowBlobPublicAccess is %v", public)
	}
}

const replicatedConfig = `
provider "azurerm" {
  features {}
}
data "azurerm_client_config" "this" {}
resource "azurerm_resource_group" "it" {
  name     = "rg"
  location = "northeurope"
}
resource "azurerm_storage_account" "it" {
  name                     = "fresh"
  resource_group_name      = azurerm_resource_group.it.name
  location                 = "northeurope"
  account_tier             = "Standard"
  account_replication_type = "LRS"
}
resource "azurerm_role_definition" "it" {
  name  = "Looker"
  scope = azurerm_resource_group.it.id
  permissions { actions = ["*/read"] }
}
resource "azurerm_role_assignment" "it" {
  scope              = azurerm_resource_group.it.id
  principal_id       = data.azurerm_client_config.this.object_id
  role_definition_id = azurerm_role_definition.it.role_definition_resource_id
}
`

func TestWritesAreWaitedForUntilTheyHaveSpread(t *testing.T) {
	t.Parallel()
	x := newProject(t, "").tenon()
	x.sandbox.World.SetFaults(sim.Faults{Stale: 1500 * time.Millisecond})
	x.write("main.tf", replicatedConfig)
	x.apply()
	if !slices.ContainsFunc(x.sandbox.World.Requests(), func(r sim.Request) bool {
		return r.Status == http.StatusConflict && strings.HasSuffix(r.Path, "/listKeys")
	}) {
		t.Error("the account was never refused as not provisioned")
	}
	for range 2 {
		if x.get(x.armIDs()["azurerm_role_assignment.it"]) == nil {
			t.Error("the apply ended before every read had the assignment")
		}
	}

	const action = "Microsoft.Storage/*/read"
	x.edit("*/read", action)
	x.apply()
	for range 2 {
		if got := x.get(x.armIDs()["azurerm_role_definition.it"]).String("properties.permissions.0.actions.0"); got != action {
			t.Errorf("after the apply, a read of the role gives %s", got)
		}
	}
	x.wantNoChanges()
}
