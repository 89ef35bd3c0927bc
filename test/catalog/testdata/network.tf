# Networking and compute, with children both inline and as resources.
locals {
  group    = azurerm_resource_group.main.name
  location = azurerm_resource_group.main.location
}

resource "azurerm_virtual_network" "main" {
  for_each            = { hub = "10.0.0.0/16", spoke = "10.1.0.0/16" }
  name                = each.key
  resource_group_name = local.group
  location            = local.location
  address_space       = [each.value]
}

resource "azurerm_subnet" "main" {
  for_each             = { machines = 0, AzureBastionSubnet = 1, AzureFirewallSubnet = 2, GatewaySubnet = 3, front = 4 }
  name                 = each.key
  resource_group_name  = local.group
  virtual_network_name = azurerm_virtual_network.main["hub"].name
  address_prefixes     = ["10.0.${each.value}.0/24"]
}

resource "azurerm_virtual_network_peering" "main" {
  name                      = "to-hub"
  resource_group_name       = local.group
  virtual_network_name      = azurerm_virtual_network.main["spoke"].name
  remote_virtual_network_id = azurerm_virtual_network.main["hub"].id
}

resource "azurerm_public_ip" "main" {
  for_each            = toset(["bastion", "firewall", "gateway", "front"])
  name                = each.key
  resource_group_name = local.group
  location            = local.location
  allocation_method   = "Static"
}

resource "azurerm_public_ip_prefix" "main" {
  name                = "outbound"
  resource_group_name = local.group
  location            = local.location
}

resource "azurerm_nat_gateway" "main" {
  name                = "outbound"
  resource_group_name = local.group
  location            = local.location
}

resource "azurerm_network_security_group" "main" {
  name                = "machines"
  resource_group_name = local.group
  location            = local.location

  security_rule {
    name                       = "ssh"
    priority                   = 100
    direction                  = "Inbound"
    access                     = "Allow"
    protocol                   = "Tcp"
    source_port_range          = "*"
    destination_port_range     = "22"
    source_address_prefix      = "VirtualNetwork"
    destination_address_prefix = "*"
  }
}

resource "azurerm_route_table" "main" {
  name                = "machines"
  resource_group_name = local.group
  location            = local.location

  route {
    name                   = "out"
    address_prefix         = "0.0.0.0/0"
    next_hop_type          = "VirtualAppliance"
    next_hop_in_ip_address = azurerm_firewall.main.ip_configuration[0].private_ip_address
  }
}

resource "azurerm_firewall" "main" {
  name                = "edge"
  resource_group_name = local.group
  location            = local.location
  sku_name            = "AZFW_VNet"
  sku_tier            = "Standard"

  ip_configuration {
    name                 = "main"
    subnet_id            = azurerm_subnet.main["AzureFirewallSubnet"].id
    public_ip_address_id = azurerm_public_ip.main["firewall"].id
  }
}

resource "azurerm_bastion_host" "main" {
  name                = "edge"
  resource_group_name = local.group
  location            = local.location

  ip_configuration {
    name                 = "main"
    subnet_id            = azurerm_subnet.main["AzureBastionSubnet"].id
    public_ip_address_id = azurerm_public_ip.main["bastion"].id
  }
}

resource "azurerm_virtual_network_gateway" "main" {
  name                = "edge"
  resource_group_name = local.group
  location            = local.location
  type                = "Vpn"
  sku                 = "VpnGw1AZ"

  ip_configuration {
    subnet_id            = azurerm_subnet.main["GatewaySubnet"].id
    public_ip_address_id = azurerm_public_ip.main["gateway"].id
  }
}

resource "azurerm_application_gateway" "main" {
  name                = "front"
  resource_group_name = local.group
  location            = local.location

  sku {
    name     = "Standard_v2"
    tier     = "Standard_v2"
    capacity = 1
  }
  gateway_ip_configuration {
    name      = "main"
    subnet_id = azurerm_subnet.main["front"].id
  }
  frontend_ip_configuration {
    name                 = "main"
    public_ip_address_id = azurerm_public_ip.main["front"].id
  }
  frontend_port {
    name = "main"
    port = 80
  }
  backend_address_pool {
    name = "main"
  }
  backend_http_settings {
    name                  = "main"
    cookie_based_affinity = "Disabled"
    port                  = 80
    protocol              = "Http"
  }
  http_listener {
    name                           = "main"
    frontend_ip_configuration_name = "main"
    frontend_port_name             = "main"
    protocol                       = "Http"
  }
  request_routing_rule {
    name                       = "main"
    priority                   = 1
    rule_type                  = "Basic"
    http_listener_name         = "main"
    backend_address_pool_name  = "main"
    backend_http_settings_name = "main"
  }
}

resource "azurerm_lb" "main" {
  name                = "inside"
  resource_group_name = local.group
  location            = local.location

  frontend_ip_configuration {
    name      = "main"
    subnet_id = azurerm_subnet.main["machines"].id
  }
}

resource "azurerm_network_interface" "main" {
  name                = "worker"
  resource_group_name = local.group
  location            = local.location

  ip_configuration {
    name                          = "main"
    subnet_id                     = azurerm_subnet.main["machines"].id
    private_ip_address_allocation = "Dynamic"
  }
}

resource "azurerm_linux_virtual_machine" "main" {
  name                            = "worker"
  resource_group_name             = local.group
  location                        = local.location
  size                            = "Standard_B2s"
  admin_username                  = "boss"
  admin_password                  = "Only-4-tests"
  disable_password_authentication = false
  network_interface_ids           = [azurerm_network_interface.main.id]

  os_disk {
    caching              = "ReadWrite"
    storage_account_type = "Premium_LRS"
  }
  source_image_reference {
    publisher = "Canonical"
    offer     = "ubuntu-24_04-lts"
    sku       = "server"
    version   = "latest"
  }
}

resource "azurerm_linux_virtual_machine_scale_set" "main" {
  name                            = "workers"
  resource_group_name             = local.group
  location                        = local.location
  sku                             = "Standard_B2s"
  admin_username                  = "boss"
  admin_password                  = "Only-4-tests"
  disable_password_authentication = false

  os_disk {
    caching              = "ReadWrite"
    storage_account_type = "Premium_LRS"
  }
  source_image_reference {
    publisher = "Canonical"
    offer     = "ubuntu-24_04-lts"
    sku       = "server"
    version   = "latest"
  }
  network_interface {
    name    = "main"
    primary = true
    ip_configuration {
      name      = "main"
      primary   = true
      subnet_id = azurerm_subnet.main["machines"].id
    }
  }
}

resource "azurerm_managed_disk" "main" {
  name                 = "data"
  resource_group_name  = local.group
  location             = local.location
  storage_account_type = "Standard_LRS"
  create_option        = "Empty"
  disk_size_gb         = 8
}

resource "azurerm_snapshot" "main" {
  name                = "data"
  resource_group_name = local.group
  location            = local.location
  create_option       = "Copy"
  source_resource_id  = azurerm_managed_disk.main.id
}
