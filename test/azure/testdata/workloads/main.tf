# One of each workload and data plane that the sandbox gives behaviour. The vault is
# private, since the plugin waits two minutes after making a public one.

terraform {
  required_providers {
    azurerm = { source = "hashicorp/azurerm" }
  }
}

provider "azurerm" {
  features {}
}

data "azurerm_client_config" "me" {}

resource "azurerm_resource_group" "main" {
  name     = "rg-library"
  location = "northeurope"
}

locals {
  group    = azurerm_resource_group.main.name
  location = azurerm_resource_group.main.location
}

resource "azurerm_user_assigned_identity" "reader" {
  name                = "id-reader"
  resource_group_name = local.group
  location            = local.location
}

resource "azurerm_virtual_network" "main" {
  name                = "vnet-library"
  resource_group_name = local.group
  location            = local.location
  address_space       = ["10.8.0.0/16"]
}

resource "azurerm_subnet" "links" {
  name                 = "links"
  resource_group_name  = local.group
  virtual_network_name = azurerm_virtual_network.main.name
  address_prefixes     = ["10.8.0.0/24"]
}

resource "azurerm_subnet" "apps" {
  name                 = "apps"
  resource_group_name  = local.group
  virtual_network_name = azurerm_virtual_network.main.name
  address_prefixes     = ["10.8.1.0/24"]

  delegation {
    name = "apps"
    service_delegation {
      name    = "Microsoft.Web/serverFarms"
      actions = ["Microsoft.Network/virtualNetworks/subnets/action"]
    }
  }
}

resource "azurerm_private_dns_zone" "vault" {
  name                = "privatelink.vaultcore.azure.net"
  resource_group_name = local.group
}

resource "azurerm_private_dns_zone_virtual_network_link" "vault" {
  name                  = "main"
  resource_group_name   = local.group
  private_dns_zone_name = azurerm_private_dns_zone.vault.name
  virtual_network_id    = azurerm_virtual_network.main.id
}

resource "azurerm_key_vault" "main" {
  name                          = "kv-library"
  resource_group_name           = local.group
  location                      = local.location
  tenant_id                     = data.azurerm_client_config.me.tenant_id
  sku_name                      = "standard"
  purge_protection_enabled      = true
  public_network_access_enabled = false

  access_policy {
    tenant_id               = data.azurerm_client_config.me.tenant_id
    object_id               = data.azurerm_client_config.me.object_id
    secret_permissions      = ["Get", "Set", "Delete"]
    key_permissions         = ["Get", "Create", "Delete", "GetRotationPolicy"]
    certificate_permissions = ["Get", "Create", "Delete"]
  }

  access_policy {
    tenant_id          = data.azurerm_client_config.me.tenant_id
    object_id          = azurerm_user_assigned_identity.reader.principal_id
    secret_permissions = ["Get"]
    key_permissions    = ["Get", "WrapKey", "UnwrapKey"]
  }
}

resource "azurerm_private_endpoint" "vault" {
  name                = "pe-vault"
  resource_group_name = local.group
  location            = local.location
  subnet_id           = azurerm_subnet.links.id

  private_service_connection {
    name                           = "vault"
    private_connection_resource_id = azurerm_key_vault.main.id
    subresource_names              = ["vault"]
    is_manual_connection           = false
  }

  private_dns_zone_group {
    name                 = "default"
    private_dns_zone_ids = [azurerm_private_dns_zone.vault.id]
  }
}

resource "azurerm_key_vault_secret" "token" {
  name         = "token"
  value        = "only-for-tests"
  key_vault_id = azurerm_key_vault.main.id
  depends_on   = [azurerm_private_endpoint.vault]
}

resource "azurerm_key_vault_key" "books" {
  name         = "books"
  key_vault_id = azurerm_key_vault.main.id
  key_type     = "RSA"
  key_size     = 2048
  key_opts     = ["wrapKey", "unwrapKey"]
  depends_on   = [azurerm_private_endpoint.vault]
}

resource "azurerm_key_vault_certificate" "web" {
  name         = "web"
  key_vault_id = azurerm_key_vault.main.id
  depends_on   = [azurerm_private_endpoint.vault]

  certificate_policy {
    issuer_parameters {
      name = "Self"
    }
    key_properties {
      exportable = true
      key_type   = "RSA"
      key_size   = 2048
      reuse_key  = false
    }
    secret_properties {
      content_type = "application/x-pkcs12"
    }
    x509_certificate_properties {
      subject            = "CN=library"
      key_usage          = ["digitalSignature"]
      validity_in_months = 12
    }
  }
}

data "azurerm_key_vault_certificate_data" "web" {
  name         = azurerm_key_vault_certificate.web.name
  key_vault_id = azurerm_key_vault.main.id
}

resource "azurerm_storage_account" "books" {
  name                     = "librarybooks"
  resource_group_name      = local.group
  location                 = local.location
  account_tier             = "Standard"
  account_replication_type = "LRS"
  is_hns_enabled           = true

  identity {
    type         = "UserAssigned"
    identity_ids = [azurerm_user_assigned_identity.reader.id]
  }

  customer_managed_key {
    key_vault_key_id          = azurerm_key_vault_key.books.id
    user_assigned_identity_id = azurerm_user_assigned_identity.reader.id
  }
}

resource "azurerm_storage_data_lake_gen2_filesystem" "scans" {
  name               = "scans"
  storage_account_id = azurerm_storage_account.books.id
}

resource "azurerm_storage_data_lake_gen2_path" "raw" {
  path               = "raw"
  resource           = "directory"
  filesystem_name    = azurerm_storage_data_lake_gen2_filesystem.scans.name
  storage_account_id = azurerm_storage_account.books.id
}

resource "azurerm_storage_blob" "index" {
  name                   = "index.txt"
  storage_account_name   = azurerm_storage_account.books.name
  storage_container_name = azurerm_storage_data_lake_gen2_filesystem.scans.name
  type                   = "Block"
  source_content         = "A to Z"
  cache_control          = "no-cache"
  access_tier            = "Cool"
}

resource "azurerm_storage_queue" "loans" {
  name                 = "loans"
  storage_account_name = azurerm_storage_account.books.name
}

resource "azurerm_storage_share" "forms" {
  name                 = "forms"
  storage_account_name = azurerm_storage_account.books.name
  quota                = 5
}

resource "azurerm_storage_share_file" "form" {
  name              = "main.tf"
  storage_share_url = azurerm_storage_share.forms.url
  source            = "main.tf"
}

resource "azurerm_storage_table" "members" {
  name                 = "members"
  storage_account_name = azurerm_storage_account.books.name
}

resource "azurerm_storage_table_entity" "ada" {
  storage_table_id = azurerm_storage_table.members.id
  partition_key    = "a"
  row_key          = "1"
  entity           = { name = "Ada" }
}

resource "azurerm_service_plan" "main" {
  name                = "plan-library"
  resource_group_name = local.group
  location            = local.location
  os_type             = "Windows"
  sku_name            = "S1"
}

resource "azurerm_windows_function_app" "loans" {
  name                            = "func-library"
  resource_group_name             = local.group
  location                        = local.location
  service_plan_id                 = azurerm_service_plan.main.id
  virtual_network_subnet_id       = azurerm_subnet.apps.id
  storage_account_name            = azurerm_storage_account.books.name
  storage_account_access_key      = azurerm_storage_account.books.primary_access_key
  key_vault_reference_identity_id = azurerm_user_assigned_identity.reader.id
  app_settings                    = { TOKEN = "@Microsoft.KeyVault(SecretUri=${azurerm_key_vault_secret.token.id})" }

  site_config {}

  identity {
    type         = "UserAssigned"
    identity_ids = [azurerm_user_assigned_identity.reader.id]
  }
}

resource "azurerm_log_analytics_workspace" "main" {
  name                = "log-library"
  resource_group_name = local.group
  location            = local.location
}

resource "azurerm_container_app_environment" "main" {
  name                       = "env-library"
  resource_group_name        = local.group
  location                   = local.location
  log_analytics_workspace_id = azurerm_log_analytics_workspace.main.id
}

resource "azurerm_container_app" "search" {
  name                         = "search"
  resource_group_name          = local.group
  container_app_environment_id = azurerm_container_app_environment.main.id
  revision_mode                = "Single"

  secret {
    name  = "bus"
    value = azurerm_servicebus_namespace.main.default_primary_connection_string
  }

  ingress {
    target_port = 80
    traffic_weight {
      latest_revision = true
      percentage      = 100
    }
  }

  template {
    container {
      name   = "search"
      image  = "nginx"
      cpu    = 0.25
      memory = "0.5Gi"
    }
  }
}

resource "azurerm_servicebus_namespace" "main" {
  name                = "sb-library"
  resource_group_name = local.group
  location            = local.location
  sku                 = "Standard"
}

resource "azurerm_servicebus_topic" "returns" {
  name                 = "returns"
  namespace_id         = azurerm_servicebus_namespace.main.id
  partitioning_enabled = true
}

resource "azurerm_kubernetes_cluster" "main" {
  name                      = "aks-library"
  resource_group_name       = local.group
  location                  = local.location
  dns_prefix                = "library"
  oidc_issuer_enabled       = true
  workload_identity_enabled = true

  default_node_pool {
    name       = "system"
    vm_size    = "Standard_D2s_v5"
    node_count = 1
  }

  identity {
    type = "SystemAssigned"
  }
}

resource "azurerm_kubernetes_cluster_node_pool" "work" {
  name                  = "work"
  kubernetes_cluster_id = azurerm_kubernetes_cluster.main.id
  vm_size               = "Standard_D2s_v5"
  node_count            = 1
}

output "cluster_host" {
  value = nonsensitive(azurerm_kubernetes_cluster.main.kube_config[0].host)
}
