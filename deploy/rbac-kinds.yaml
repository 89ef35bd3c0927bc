# Generated from the table in internal/aso by: go test ./internal/operator -run AreCurrent -update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: tenon-operator
  name: tenon-operator-standard-kinds
rules:
- apiGroups:
  - authorization.azure.com
  resources:
  - roleassignments
  verbs:
  - get
  - list
  - watch
  - patch
  - delete
- apiGroups:
  - batch.azure.com
  resources:
  - batchaccounts
  verbs:
  - get
  - list
  - watch
  - patch
  - delete
- apiGroups:
  - containerregistry.azure.com
  resources:
  - registries
  verbs:
  - get
  - list
  - watch
  - patch
  - delete
- apiGroups:
  - managedidentity.azure.com
  resources:
  - federatedidentitycredentials
  - userassignedidentities
  verbs:
  - get
  - list
  - watch
  - patch
  - delete
- apiGroups:
  - network.azure.com
  resources:
  - privatednszones
  - privatednszonesvirtualnetworklinks
  - privateendpoints
  - privateendpointsprivatednszonegroups
  - virtualnetworks
  - virtualnetworkssubnets
  verbs:
  - get
  - list
  - watch
  - patch
  - delete
- apiGroups:
  - resources.azure.com
  resources:
  - resourcegroups
  verbs:
  - get
  - list
  - watch
  - patch
  - delete
- apiGroups:
  - search.azure.com
  resources:
  - searchservices
  verbs:
  - get
  - list
  - watch
  - patch
  - delete
- apiGroups:
  - storage.azure.com
  resources:
  - storageaccounts
  verbs:
  - get
  - list
  - watch
  - patch
  - delete
- apiGroups:
  - authorization.azure.com
  resources:
  - roleassignments/status
  verbs:
  - patch
- apiGroups:
  - batch.azure.com
  resources:
  - batchaccounts/status
  verbs:
  - patch
- apiGroups:
  - containerregistry.azure.com
  resources:
  - registries/status
  verbs:
  - patch
- apiGroups:
  - managedidentity.azure.com
  resources:
  - federatedidentitycredentials/status
  - userassignedidentities/status
  verbs:
  - patch
- apiGroups:
  - network.azure.com
  resources:
  - privatednszones/status
  - privatednszonesvirtualnetworklinks/status
  - privateendpoints/status
  - privateendpointsprivatednszonegroups/status
  - virtualnetworks/status
  - virtualnetworkssubnets/status
  verbs:
  - patch
- apiGroups:
  - resources.azure.com
  resources:
  - resourcegroups/status
  verbs:
  - patch
- apiGroups:
  - search.azure.com
  resources:
  - searchservices/status
  verbs:
  - patch
- apiGroups:
  - storage.azure.com
  resources:
  - storageaccounts/status
  verbs:
  - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/name: tenon-operator
  name: tenon-operator-standard-kinds
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: tenon-operator-standard-kinds
subjects:
- kind: ServiceAccount
  name: tenon-operator
  namespace: tenon-system
