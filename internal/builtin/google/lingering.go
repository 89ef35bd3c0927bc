package google

import "github.com/tenon-iac/tenon/internal/builtin/kit"

// This file has the carried fields that the plugin does not always remove when
// a configuration lacks them, because the API may have filled them in.

func lingeringClusterFields() []kit.Field {
	whileOff := func(block string) kit.Field {
		return kit.Carry(block, nil).Lingers(func(state kit.Values) bool { return !state.Bool(block + ".0.enabled") })
	}
	return []kit.Field{
		whileOff("binary_authorization"), whileOff("secret_manager_config"), whileOff("secret_sync_config"),
		kit.Carry("dns_config", nil).Lingers(func(state kit.Values) bool { return state.Bool("enable_autopilot") }),
		kit.Carry("fleet", nil).Lingers(func(state kit.Values) bool { return state.Bool("fleet.0.pre_registered") }),
	}
}

func privateEndpointSubnetwork() kit.Field {
	return kit.Carry("private_endpoint_subnetwork", nil).
		Lingers(func(state kit.Values) bool { return state.Has("private_cluster_config.0.master_ipv4_cidr_block") })
}

func ipFilter() kit.Field {
	return kit.Carry("ip_filter", nil).Lingers(func(state kit.Values) bool { return state.String("ip_filter.0.mode") == "Disabled" })
}
