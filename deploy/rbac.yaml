apiVersion: v1
kind: ServiceAccount
metadata:
  name: tenon-operator
  namespace: tenon-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  # The rights on Azure kinds are in rbac-kinds.yaml.
  name: tenon-operator
rules:
  # Credentials, values that specs read, and exports.
  - verbs: [get, list, watch, create, update]
    apiGroups: [""]
    resources: [configmaps, secrets]
  # A namespace's reconcile-policy.
  - verbs: [get, list, watch]
    apiGroups: [""]
    resources: [namespaces]
  - verbs: [create, patch]
    apiGroups: [events.k8s.io]
    resources: [events]
  # To see whether Azure Service Operator runs, and whose each CRD is.
  - verbs: [list]
    apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [controllers-leader-election-azinfra-generated]
  - verbs: [get, list]
    apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: tenon-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: tenon-operator
subjects:
  - kind: ServiceAccount
    name: tenon-operator
    namespace: tenon-system
---
# Leader election.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: tenon-operator
  namespace: tenon-system
rules:
  - verbs: [create]
    apiGroups: [coordination.k8s.io]
    resources: [leases]
  - verbs: [get, update]
    apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [tenon-operator]
  - verbs: [create, patch]
    apiGroups: [""]
    resources: [events]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: tenon-operator
  namespace: tenon-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: tenon-operator
subjects:
  - kind: ServiceAccount
    name: tenon-operator
    namespace: tenon-system
