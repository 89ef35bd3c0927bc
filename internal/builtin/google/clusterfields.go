package google

import (
	"slices"
	"strings"
	"time"

	"github.com/tenon-iac/tenon/internal/builtin/kit"
)

const ipEndpoints = "controlPlaneEndpointsConfig.ipEndpointsConfig"

func clusterFields() []kit.Field {
	return slices.Concat(clusterBasics(), clusterNetworking(), clusterFeatures(), lingeringClusterFields(), []kit.Field{
		nodeConfig("nodeConfig").Sticky(),
		kit.Many("node_pool", "nodePools", poolFields()...).Computed(),
		clusterAutoscaling(), addons(), maintenancePolicy(),
		filledIn("anonymous_authentication_config"), filledIn("authenticator_groups_config"), filledIn("autopilot_cluster_policy_config"), filledIn("confidential_nodes"),
		filledIn("control_plane_endpoints_config"), filledIn("default_snat_status"), filledIn("enterprise_config"), filledIn("gke_auto_upgrade_config"),
		filledIn("identity_service_config"), filledIn("mesh_certificates"), filledIn("node_pool_auto_config"), filledIn("node_pool_defaults"),
		filledIn("notification_config"), filledIn("pod_autoscaling"), filledIn("rbac_binding_config"), filledIn("service_external_ips_config"),
	})
}

func clusterBasics() []kit.Field {
	return []kit.Field{
		gkeName(),
		kit.Local("location").ForceNew(),
		kit.Attr("description", "description").ForceNew(),
		kit.Attr("enable_autopilot", "autopilot.enabled").ForceNew(),
		kit.Attr("initial_node_count", "initialNodeCount").ForceNew(),
		kit.Local("remove_default_node_pool"),
		kit.Local("operation"),
		kit.Attr("node_locations", "locations").Derive(func(d kit.Doc) any {
			return slices.DeleteFunc(d.Strings("locations"), func(zone string) bool { return zone == d.String("location") })
		}),
		kit.Local("min_master_version").Write(func(d kit.Doc, v kit.Values) {
			if v.Has("min_master_version") {
				d["initialClusterVersion"] = v.String("min_master_version")
			}
		}),
		kit.Attr("master_version", "currentMasterVersion").Follows("min_master_version"),
		kit.Attr("node_version", "currentNodeVersion").ReadOnly().SameValue(versionWithin),
		kit.One("release_channel", "releaseChannel",
			kit.Attr("channel", "channel").Absent("UNSPECIFIED").OneOf("UNSPECIFIED", "RAPID", "REGULAR", "STABLE", "EXTENDED"),
		).Computed().Derive(func(d kit.Doc) any { return kit.Doc{"channel": d.Get("releaseChannel.channel")} }),
		kit.One("master_auth", "masterAuth",
			kit.One("client_certificate_config", "clientCertificateConfig",
				kit.Attr("issue_client_certificate", "issueClientCertificate").ForceNew(),
			).Derive(func(d kit.Doc) any { return kit.Doc{"issueClientCertificate": d.String("clientCertificate") != ""} }),
			kit.Attr("client_certificate", "clientCertificate"),
			kit.Attr("client_key", "clientKey"),
			kit.Attr("cluster_ca_certificate", "clusterCaCertificate"),
		).Computed(),
		kit.Attr("endpoint", "endpoint").Follows("private_cluster_config"),
		kit.Attr("self_link", "selfLink"),
		kit.Attr("label_fingerprint", "labelFingerprint").Follows("effective_labels"),
		kit.Carry("enable_kubernetes_alpha", false),
		kit.Carry("enable_multi_networking", false),
		kit.Carry("enable_fqdn_network_policy", false),
		kit.Carry("enable_cilium_clusterwide_network_policy", false),
		kit.Carry("disable_l4_lb_firewall_reconciliation", false),
		kit.Carry("enable_tpu", false),
	}
}

func clusterNetworking() []kit.Field {
	reference := func(name string) kit.Field {
		return kit.Attr(name, name).Same(sameResource).ForceNew().Derive(func(d kit.Doc) any { return d.Get("networkConfig." + name) })
	}
	// A range may be asked for by its size alone, as "/20".
	block := func(name, path string) kit.Field {
		return kit.Attr(name, path).SameValue(rangeOfSize)
	}
	return []kit.Field{
		reference("network").Default("default"),
		reference("subnetwork"),
		kit.Local("networking_mode").OneOf("VPC_NATIVE", "ROUTES").ForceNew().Derive(func(d kit.Doc) any {
			return map[bool]string{true: "VPC_NATIVE", false: "ROUTES"}[d.Bool("ipAllocationPolicy.useIpAliases")]
		}),
		kit.One("ip_allocation_policy", "ipAllocationPolicy",
			kit.Attr("cluster_secondary_range_name", "clusterSecondaryRangeName").ForceNew(),
			kit.Attr("services_secondary_range_name", "servicesSecondaryRangeName").ForceNew(),
			block("cluster_ipv4_cidr_block", "clusterIpv4CidrBlock").ForceNew(),
			block("services_ipv4_cidr_block", "servicesIpv4CidrBlock").ForceNew(),
			kit.Attr("stack_type", "stackType").Default("IPV4").OneOf("IPV4", "IPV4_IPV6"),
			filledIn("auto_ipam_config"), filledIn("network_tier_config"), filledIn("pod_cidr_overprovision_config"),
		).Computed().When(func(d kit.Doc) bool { return d.Bool("useIpAliases") }),
		block("cluster_ipv4_cidr", "clusterIpv4Cidr").ForceNew(),
		kit.Attr("services_ipv4_cidr", "servicesIpv4Cidr"),
		kit.Attr("default_max_pods_per_node", "defaultMaxPodsConstraint.maxPodsPerNode").Quoted().ForceNew(),
		kit.Attr("datapath_provider", "networkConfig.datapathProvider").ForceNew().
			Same(synonyms("", "DATAPATH_PROVIDER_UNSPECIFIED")),
		kit.Attr("enable_intranode_visibility", "networkConfig.enableIntraNodeVisibility"),
		kit.One("private_cluster_config", kit.Inline,
			privateEndpointSubnetwork(),
			kit.Attr("enable_private_nodes", "networkConfig.defaultEnablePrivateNodes").Derive(func(d kit.Doc) any {
				if now := d.Get("networkConfig.defaultEnablePrivateNodes"); now != nil {
					return now
				}
				return d.Get("privateClusterConfig.enablePrivateNodes")
			}),
			kit.Attr("enable_private_endpoint", ipEndpoints+".enablePublicEndpoint").Not(),
			kit.Attr("master_ipv4_cidr_block", "privateClusterConfig.masterIpv4CidrBlock").ForceNew(),
			kit.Attr("peering_name", "privateClusterConfig.peeringName"),
			kit.Attr("private_endpoint", ipEndpoints+".privateEndpoint"),
			kit.Attr("public_endpoint", ipEndpoints+".publicEndpoint"),
			kit.One("master_global_access_config", kit.Inline, kit.Attr("enabled", ipEndpoints+".globalAccess")).Computed(),
		).Computed(),
		kit.One("master_authorized_networks_config", ipEndpoints+".authorizedNetworksConfig",
			kit.Many("cidr_blocks", "cidrBlocks", kit.Attr("cidr_block", "cidrBlock"), kit.Attr("display_name", "displayName")),
			kit.Attr("gcp_public_cidrs_access_enabled", "gcpPublicCidrsAccessEnabled"),
			kit.Attr("private_endpoint_enforcement_enabled", "privateEndpointEnforcementEnabled"),
		).Computed().When(isEnabled).Codec(switchedOn, nil),
		kit.One("network_policy", "networkPolicy",
			kit.Attr("enabled", "enabled"),
			kit.Attr("provider", "provider").OneOf("PROVIDER_UNSPECIFIED", "CALICO").
				Same(synonyms("", "PROVIDER_UNSPECIFIED")),
		).Derive(func(d kit.Doc) any {
			return kit.Doc{"enabled": d.Bool("networkPolicy.enabled"), "provider": d.Get("networkPolicy.provider")}
		}).SameValue(offIsAbsent),
		kit.One("gateway_api_config", "networkConfig.gatewayApiConfig", kit.Attr("channel", "channel")).Computed(),
	}
}

func clusterFeatures() []kit.Field {
	switched := func(name, path string) kit.Field {
		return kit.One(name, path, kit.Attr("enabled", "enabled")).Computed()
	}
	components := kit.Attr("enable_components", "componentConfig.enableComponents").Unordered()
	return []kit.Field{
		kit.Attr("logging_service", "loggingService"),
		kit.Attr("monitoring_service", "monitoringService"),
		kit.One("logging_config", "loggingConfig", components).Computed(),
		kit.One("monitoring_config", "monitoringConfig", components, filledIn("advanced_datapath_observability_config"),
			kit.One("managed_prometheus", "managedPrometheusConfig", kit.Attr("enabled", "enabled"), filledIn("auto_monitoring_config")).Computed(),
		).Computed(),
		kit.Attr("enable_legacy_abac", "legacyAbac.enabled").Default(false),
		kit.Attr("enable_shielded_nodes", "shieldedNodes.enabled").Default(true).Absent(false),
		kit.One("workload_identity_config", "workloadIdentityConfig", kit.Attr("workload_pool", "workloadPool")).Computed(),
		switched("vertical_pod_autoscaling", "verticalPodAutoscaling"),
		switched("cost_management_config", "costManagementConfig"),
		kit.One("database_encryption", "databaseEncryption",
			kit.Attr("state", "state").OneOf("ENCRYPTED", "ALL_OBJECTS_ENCRYPTION_ENABLED", "DECRYPTED").
				Same(synonyms("ENCRYPTED", "ALL_OBJECTS_ENCRYPTION_ENABLED")),
			kit.Attr("key_name", "keyName"),
		).Computed(),
		kit.One("security_posture_config", "securityPostureConfig",
			kit.Attr("mode", "mode").Same(synonyms("", "MODE_UNSPECIFIED")),
			kit.Attr("vulnerability_mode", "vulnerabilityMode").Same(synonyms("", "VULNERABILITY_MODE_UNSPECIFIED")),
		).Computed(),
	}
}

func clusterAutoscaling() kit.Field {
	return kit.One("cluster_autoscaling", "autoscaling",
		kit.Attr("enabled", "enableNodeAutoprovisioning"),
		kit.Attr("autoscaling_profile", "autoscalingProfile").Default("BALANCED").OneOf("BALANCED", "OPTIMIZE_UTILIZATION"),
		kit.Attr("auto_provisioning_locations", "autoprovisioningLocations").Unordered(),
		kit.Many("resource_limits", "resourceLimits",
			kit.Attr("resource_type", "resourceType"),
			kit.Attr("minimum", "minimum").Quoted(),
			kit.Attr("maximum", "maximum").Quoted(),
		).Key("resource_type"),
		kit.One("auto_provisioning_defaults", "autoprovisioningNodePoolDefaults",
			kit.Attr("service_account", "serviceAccount").Default("default"),
			oauthScopes(),
			kit.Attr("disk_size", "diskSizeGb").Default(100).Absent(0).Between(10, 65536),
			kit.Attr("disk_type", "diskType").Default("pd-standard").Absent(""),
			kit.Attr("image_type", "imageType").Default("COS_CONTAINERD").Fold(),
			kit.Attr("min_cpu_platform", "minCpuPlatform").Same(func(a, b string) bool { return strings.EqualFold(a+b, "automatic") }),
			kit.Attr("boot_disk_kms_key", "bootDiskKmsKey").ForceNew(),
			shieldedInstance().Computed(),
			kit.One("management", "management", kit.Attr("auto_repair", "autoRepair"), kit.Attr("auto_upgrade", "autoUpgrade")).Computed(),
			kit.One("upgrade_settings", "upgradeSettings",
				kit.Attr("max_surge", "maxSurge"),
				kit.Attr("max_unavailable", "maxUnavailable"),
				kit.Attr("strategy", "strategy"),
				filledIn("blue_green_settings"),
			).Computed(),
		).Computed(),
	).Computed()
}

func addons() kit.Field {
	addon := func(name, path, flag string) kit.Field { return kit.One(name, path, kit.Attr(flag, flag)).Computed() }
	return kit.One("addons_config", "addonsConfig",
		addon("http_load_balancing", "httpLoadBalancing", "disabled"),
		addon("horizontal_pod_autoscaling", "horizontalPodAutoscaling", "disabled"),
		addon("network_policy_config", "networkPolicyConfig", "disabled"),
		addon("dns_cache_config", "dnsCacheConfig", "enabled"),
		addon("gce_persistent_disk_csi_driver_config", "gcePersistentDiskCsiDriverConfig", "enabled"),
		addon("gcp_filestore_csi_driver_config", "gcpFilestoreCsiDriverConfig", "enabled"),
		addon("gcs_fuse_csi_driver_config", "gcsFuseCsiDriverConfig", "enabled"),
		addon("gke_backup_agent_config", "gkeBackupAgentConfig", "enabled"),
		addon("config_connector_config", "configConnectorConfig", "enabled"),
		addon("stateful_ha_config", "statefulHaConfig", "enabled"),
		filledIn("cloudrun_config"), filledIn("lustre_csi_driver_config"), filledIn("parallelstore_csi_driver_config"), filledIn("pod_snapshot_config"),
		filledIn("ray_operator_config"), filledIn("slice_controller_config"),
	).Computed()
}

func maintenancePolicy() kit.Field {
	sameTime := func(layout string) func(a, b string) bool {
		return func(a, b string) bool {
			x, errA := time.Parse(layout, a)
			y, errB := time.Parse(layout, b)
			return errA == nil && errB == nil && x.Equal(y)
		}
	}
	return kit.One("maintenance_policy", "maintenancePolicy.window",
		kit.One("daily_maintenance_window", "dailyMaintenanceWindow",
			kit.Attr("start_time", "startTime").Same(sameTime("15:04")),
			kit.Attr("duration", "duration")),
		kit.One("recurring_window", "recurringWindow",
			kit.Attr("start_time", "window.startTime").Same(sameTime(time.RFC3339)),
			kit.Attr("end_time", "window.endTime").Same(sameTime(time.RFC3339)),
			kit.Attr("recurrence", "recurrence").Same(synonyms("FREQ=DAILY", "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR,SA,SU"))),
	).OmitEmpty()
}

// synonyms is for Field.Same, where GKE may answer with any of some words for another.
func synonyms(words ...string) func(a, b string) bool {
	return func(a, b string) bool { return slices.Contains(words, a) && slices.Contains(words, b) }
}

// gkeRenames explains the arguments that older plugins had.
func gkeRenames() map[string]string {
	const basicAuth = "GKE removed basic authentication in version 1.19, so master_auth.username and master_auth.password are gone. " +
		"Delete them, and sign in with a token such as data.google_client_config gives."
	return map[string]string{
		"master_auth.username": basicAuth,
		"master_auth.password": basicAuth,
		"zone":                 "It is now called location.",
		"region":               "It is now called location.",
		"additional_zones":     "It is now called node_locations.",
		"instance_group_urls":  "It has moved to node_pool.instance_group_urls.",

		"enable_binary_authorization":                        "It is now binary_authorization.evaluation_mode.",
		"addons_config.kubernetes_dashboard":                 "GKE no longer offers the dashboard. Delete the block.",
		"workload_identity_config.identity_namespace":        "It is now called workload_pool.",
		"ip_allocation_policy.use_ip_aliases":                "It is gone: the ip_allocation_policy block itself turns IP aliases on.",
		"node_config.workload_metadata_config.node_metadata": `It is now mode: "GKE_METADATA" or "GCE_METADATA".`,
	}
}
