package operator

import (
	"maps"
	"slices"

	rbac "k8s.io/api/rbac/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenon-iac/tenon/internal/aso"
)

// defaultNamespace is where deploy/ puts the operator.
const defaultNamespace = "tenon-system"

// The ClusterRoles for kinds. Each has a writer of its own, so neither undoes the other.
const (
	standardRole  = name + "-standard-kinds" // in deploy/
	installedRole = name + "-kinds"          // from install and handover
)

// rights is a ClusterRole with its binding, which let the operator in a
// namespace serve some kinds and read others.
func rights(role, namespace string, served, read []*aso.Kind) []client.Object {
	about := meta.ObjectMeta{Name: role, Labels: map[string]string{appLabel: name}}
	typed := func(kind string) meta.TypeMeta {
		return meta.TypeMeta{APIVersion: rbac.SchemeGroupVersion.String(), Kind: kind}
	}
	return []client.Object{
		&rbac.ClusterRole{TypeMeta: typed("ClusterRole"), ObjectMeta: about, Rules: slices.Concat(
			// The operator deletes no object, but some clusters, such as OpenShift, let
			// only those who may delete one set its owner.
			rules(served, "", "get", "list", "watch", "patch", "delete"),
			rules(served, "/status", "patch"),
			rules(read, "", "get"))},
		&rbac.ClusterRoleBinding{
			TypeMeta: typed("ClusterRoleBinding"), ObjectMeta: about,
			RoleRef:  rbac.RoleRef{APIGroup: rbac.GroupName, Kind: "ClusterRole", Name: role},
			Subjects: []rbac.Subject{{Kind: rbac.ServiceAccountKind, Name: name, Namespace: namespace}},
		},
	}
}

// rules has one rule for each group.
func rules(kinds []*aso.Kind, subresource string, verbs ...string) (all []rbac.PolicyRule) {
	resources := map[string][]string{}
	for _, k := range kinds {
		resources[k.Group] = append(resources[k.Group], k.Plural+subresource)
	}
	for _, group := range slices.Sorted(maps.Keys(resources)) {
		all = append(all, rbac.PolicyRule{APIGroups: []string{group}, Resources: resources[group], Verbs: verbs})
	}
	return all
}
