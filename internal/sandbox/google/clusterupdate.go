package google

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// edit changes a cluster or a node pool as a request's body asks.
type edit func(r *request, object, body doc) error

func changeCluster(change edit) handler {
	return func(r *request) (any, error) {
		_, err := r.update(func(cluster, body doc) error {
			return cmp.Or(change(r, cluster, body), settleCluster(r, cluster))
		})
		if err != nil {
			return nil, err
		}
		return r.occupy(r.name)
	}
}

func copyField(from, to string) edit {
	return func(_ *request, object, body doc) error {
		object.set(to, body.get(from))
		return nil
	}
}

func setClusterLabels(_ *request, cluster, body doc) error {
	if body.str("labelFingerprint") != cluster.str("labelFingerprint") {
		return failedPrecondition("Labels could not be set due to fingerprint mismatch.")
	}
	cluster.set("resourceLabels", body["resourceLabels"])
	return nil
}

// desiredFields says which field of a cluster each field of a ClusterUpdate
// replaces, by the latter's name without "desired". The names are from GKE's
// discovery document.
var desiredFields = sync.OnceValue(func() map[string]string {
	const autoConfig, nodeDefaults = "nodePoolAutoConfig.", "nodePoolDefaults.nodeConfigDefaults."
	fields := map[string]string{
		"additionalIpRangesConfig":              "ipAllocationPolicy.additionalIpRangesConfigs",
		"autopilotClusterPolicyConfig":          "autopilot.clusterPolicyConfig",
		"autopilotWorkloadPolicyConfig":         "autopilot.workloadPolicyConfig",
		"clusterAutoscaling":                    "autoscaling",
		"containerdConfig":                      nodeDefaults + "containerdConfig",
		"gcfsConfig":                            nodeDefaults + "gcfsConfig",
		"hostMaintenancePolicy":                 nodeDefaults + "hostMaintenancePolicy",
		"intraNodeVisibilityConfig":             "networkConfig.enableIntraNodeVisibility",
		"k8sBetaApis":                           "enableK8sBetaApis",
		"l4ilbSubsettingConfig":                 "networkConfig.enableL4ilbSubsetting",
		"masterAuthorizedNetworksConfig":        ipEndpoints + ".authorizedNetworksConfig",
		"nodeKubeletConfig":                     nodeDefaults + "nodeKubeletConfig",
		"nodePoolAutoConfigKubeletConfig":       autoConfig + "nodeKubeletConfig",
		"nodePoolAutoConfigLinuxNodeConfig":     autoConfig + "linuxNodeConfig",
		"nodePoolAutoConfigNetworkTags":         autoConfig + "networkTags",
		"nodePoolAutoConfigResourceManagerTags": autoConfig + "resourceManagerTags",
		"nodePoolLoggingConfig":                 nodeDefaults + "loggingConfig",
		"privilegedAdmissionConfig":             "autopilot.privilegedAdmissionConfig",
	}
	for within, names := range map[string]string{
		"": `anonymousAuthenticationConfig authenticatorGroupsConfig binaryAuthorization clusterTelemetry compliancePostureConfig
			controlPlaneEgress costManagementConfig databaseEncryption enableK8sBetaApis enterpriseConfig fleet gkeAutoUpgradeConfig
			identityServiceConfig locations loggingService managedMachineLearningDiagnosticsConfig managedOpentelemetryConfig master
			meshCertificates monitoringService nodeCreationConfig nodePoolUpgradeConcurrencyConfig notificationConfig parentProductConfig
			podAutoscaling podSecurityPolicyConfig protectConfig rbacBindingConfig releaseChannel resourceUsageExportConfig
			rollbackSafeUpgrade scheduleUpgradeConfig secretManagerConfig secretSyncConfig securityPostureConfig shieldedNodes tpuConfig
			userManagedKeysConfig verticalPodAutoscaling workloadAltsConfig workloadCertificates workloadIdentityConfig`,
		"networkConfig.": `datapathProvider defaultEnablePrivateNodes defaultSnatStatus disableL4LbFirewallReconciliation dnsConfig
			enableCiliumClusterwideNetworkPolicy enableFqdnNetworkPolicy enableMultiNetworking gatewayApiConfig inTransitEncryptionConfig
			networkPerformanceConfig privateIpv6GoogleAccess serviceExternalIpsConfig`,
		"ipAllocationPolicy.": "autoIpamConfig networkTierConfig stackType",
	} {
		for name := range strings.FieldsSeq(names) {
			fields[name] = within + name
		}
	}
	return fields
})

// desiredParts says where the value is, for the fields that wrap it in a message.
var desiredParts = map[string]string{
	"additionalIpRangesConfig": ".additionalIpRangesConfigs", "intraNodeVisibilityConfig": ".enabled", "l4ilbSubsettingConfig": ".enabled",
}

// desiredOfPools says which field of a pool each field of a ClusterUpdate replaces.
var desiredOfPools = map[string]string{"nodePoolAutoscaling": "autoscaling", "nodeVersion": "version", "imageType": "config.imageType"}

// jointUpdates are the sorted sets of fields that count as one change.
var jointUpdates = [][]string{
	{"desiredLoggingService", "desiredMonitoringService"},
	{"desiredLoggingConfig", "desiredMonitoringConfig"},
	{"additionalPodRangesConfig", "removedAdditionalPodRangesConfig"},
}

// updateCluster takes one change at a time, as GKE does. A pool's name only says
// where a change goes.
func updateCluster(r *request, cluster, body doc) error {
	r.keepEndpointsOff(body, "update.desiredControlPlaneEndpointsConfig")
	update := body.sub("update")
	pool := r.name + "/nodePools/" + cmp.Or(update.str("desiredNodePoolId"), defaultPool)
	delete(update, "desiredNodePoolId")
	delete(update, "etag")
	fields := slices.Sorted(maps.Keys(update))
	joint := slices.ContainsFunc(jointUpdates, func(set []string) bool { return slices.Equal(set, fields) })
	if len(fields) != 1 && !joint {
		return invalid("Exactly one field must be specified in an update; got [%s].", strings.Join(fields, ", "))
	}
	for _, field := range fields {
		name := field
		if rest, ok := strings.CutPrefix(field, "desired"); ok && rest != "" {
			name = strings.ToLower(rest[:1]) + rest[1:]
		}
		if path, ok := desiredOfPools[name]; ok {
			return r.editPool(pool, cluster, update, copyField(field, path))
		}
		if path, ok := desiredFields()[name]; ok {
			cluster.set(path, update.get(field+desiredParts[name]))
		} else if !mergeUpdate(cluster, name, update[field]) {
			return invalid("The cluster update %q is unknown, or the tenon sandbox does not implement it.", field)
		}
	}
	return nil
}

// mergeUpdate makes the changes that do more than replace one field, and reports
// whether the name is of one.
func mergeUpdate(cluster doc, name string, value any) bool {
	const podRanges = "ipAllocationPolicy.additionalPodRangesConfig.podRangeNames"
	given := asDoc(value)
	switch name {
	case "addonsConfig", "loggingConfig", "monitoringConfig":
		for part, v := range given {
			cluster.set(name+"."+part, v)
		}
	case "controlPlaneEndpointsConfig":
		for part, v := range given.sub("ipEndpointsConfig") {
			cluster.set(ipEndpoints+"."+part, v)
		}
		// GKE does not say that it keeps the settings of a DNS endpoint which an update leaves out.
		address := cluster.get(dnsEndpoint + ".endpoint")
		cluster.set(dnsEndpoint, given["dnsEndpointConfig"])
		cluster.set(dnsEndpoint+".endpoint", address)
	case "enablePrivateEndpoint":
		cluster.set(ipEndpoints+".enablePublicEndpoint", value != true)
	case "privateClusterConfig":
		cluster.set(ipEndpoints+".globalAccess", given.flag("masterGlobalAccessConfig.enabled"))
	case "masterVersion":
		cluster["currentMasterVersion"] = fullVersion(fmt.Sprint(value))
	case "additionalPodRangesConfig":
		names := append(cluster.strs(podRanges), given.strs("podRangeNames")...)
		cluster.set(podRanges, slices.Compact(slices.Sorted(slices.Values(names))))
	case "removedAdditionalPodRangesConfig":
		removed := func(name string) bool { return slices.Contains(given.strs("podRangeNames"), name) }
		cluster.set(podRanges, slices.DeleteFunc(cluster.strs(podRanges), removed))
	default:
		return false
	}
	return true
}
