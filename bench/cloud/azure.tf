# Five resources for each of var.n.
variable "n" { type = number }

provider "azurerm" {
  features {}
}

resource "azurerm_resource_group" "g" {
  count    = var.n
  name     = "rg-${count.index}"
  location = "westeurope"
}

resource "azurerm_virtual_network" "v" {
  count               = var.n
  name                = "vnet"
  address_space       = ["10.0.0.0/16"]
  location            = "westeurope"
  resource_group_name = azurerm_resource_group.g[count.index].name
}

resource "azurerm_subnet" "s" {
  count                = var.n
  name                 = "apps"
  address_prefixes     = ["10.0.1.0/24"]
  virtual_network_name = azurerm_virtual_network.v[count.index].name
  resource_group_name  = azurerm_resource_group.g[count.index].name
}

resource "azurerm_user_assigned_identity" "i" {
  count               = var.n
  name                = "app"
  location            = "westeurope"
  resource_group_name = azurerm_resource_group.g[count.index].name
}

resource "azurerm_role_assignment" "r" {
  count                = var.n
  scope                = azurerm_subnet.s[count.index].id
  role_definition_name = "Network Contributor"
  principal_id         = azurerm_user_assigned_identity.i[count.index].principal_id
}
