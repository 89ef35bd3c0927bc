apiVersion: resources.azure.com/v1api20200601
kind: ResourceGroup
metadata: {name: shop}
spec: {location: northeurope}
---
apiVersion: managedidentity.azure.com/v1api20230131
kind: UserAssignedIdentity
metadata: {name: shop}
spec:
  owner: {name: shop}
  location: northeurope
  operatorSpec:
    configMaps:
      principalId: {name: shop, key: principal}
      tenantId: {name: shop, key: tenant}
---
apiVersion: containerservice.azure.com/v1api20250801
kind: ManagedCluster
metadata: {name: shop}
spec:
  owner: {name: shop}
  location: northeurope
  dnsPrefix: shop
  identity: {type: SystemAssigned}
  agentPoolProfiles:
    - {name: system, count: 1, vmSize: Standard_D2s_v5, osType: Linux, mode: System}
---
apiVersion: keyvault.azure.com/v1api20230701
kind: Vault
metadata: {name: tenon-shop}
spec:
  owner: {name: shop}
  location: northeurope
  properties:
    tenantIdFromConfig: {name: shop, key: tenant}
    sku: {family: A, name: standard}
    enableRbacAuthorization: true
---
apiVersion: dbforpostgresql.azure.com/v1api20240801
kind: FlexibleServer
metadata: {name: tenon-shop}
spec:
  owner: {name: shop}
  location: northeurope
  version: "16"
  sku: {name: Standard_B1ms, tier: Burstable}
  storage: {storageSizeGB: 32}
  administratorLogin: shop
  administratorLoginPassword: {name: database, key: password}
---
apiVersion: servicebus.azure.com/v1api20240101
kind: Namespace
metadata: {name: tenon-shop}
spec:
  owner: {name: shop}
  location: northeurope
  sku: {name: Standard}
---
apiVersion: servicebus.azure.com/v1api20240101
kind: NamespacesQueue
metadata: {name: orders}
spec:
  owner: {name: tenon-shop}
