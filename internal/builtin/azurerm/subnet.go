package azurerm

import (
	"github.com/tenon-iac/tenon/internal/builtin/kit"
	"github.com/tenon-iac/tenon/internal/catalog/azure"
	"github.com/tenon-iac/tenon/internal/cloud/arm"
)

const subnetID arm.Template = inGroup + azure.VirtualNetwork + "/{virtual_network_name}/subnets/{name}"

func subnet() *declared {
	return resource{
		id: subnetID, version: networkVersion, serial: true,
		fields: append(subnetFields(), networkName(), group(), part("virtual_network_name"),
			kit.Attr("sharing_scope", "properties.sharingScope").OneOf("Tenant")),
		renamed:  subnetRenames(),
		validate: func(config kit.Values) error { return exactlyOne(config, "", "address_prefixes", "ip_address_pool") },
	}.declare()
}

func subnetData() *declared {
	return resource{
		id: subnetID, version: networkVersion, renamed: subnetRenames(),
		fields: append(subnetFields(), part("name"), group(), part("virtual_network_name"),
			kit.Attr("address_prefix", "properties.addressPrefix"),
			kit.Attr("network_security_group_id", "properties.networkSecurityGroup.id"),
			kit.Attr("route_table_id", "properties.routeTable.id")),
	}.declareData()
}

// subnetFields are shared with the subnets written inside a virtual network.
func subnetFields() []kit.Field {
	return []kit.Field{
		kit.Local("address_prefixes").Derive(readPrefixes).Write(writePrefixes).Check(isPrefix).Computed(), // by an ip_address_pool
		kit.Attr("default_outbound_access_enabled", "properties.defaultOutboundAccess").Default(true),
		kit.Attr("private_endpoint_network_policies", "properties.privateEndpointNetworkPolicies").
			Enum("Disabled", "Enabled", "NetworkSecurityGroupEnabled", "RouteTableEnabled").Default("Disabled"),
		kit.Attr("private_link_service_network_policies_enabled", "properties.privateLinkServiceNetworkPolicies").Words("Enabled", "Disabled").Default(true).Absent(false),
		kit.Attr("service_endpoints", "properties.serviceEndpoints").Wrapped("service"),
		reference("service_endpoint_policy_ids", "properties.serviceEndpointPolicies").Wrapped("id"),
		kit.Many("delegation", "properties.delegations",
			kit.Attr("name", "name"),
			kit.One("service_delegation", "properties",
				kit.Attr("name", "serviceName").Fold(),
				kit.Attr("actions", "actions").Computed()), // the service decides them
		).Key("name"),
	}
}

func subnetRenames() map[string]string {
	const endpoints = `It is now private_endpoint_network_policies, which is "Disabled", "Enabled", "NetworkSecurityGroupEnabled" or "RouteTableEnabled".`
	return map[string]string{
		"address_prefix": `It is now address_prefixes, a list: address_prefixes = ["10.0.1.0/24"].`,
		"enforce_private_link_endpoint_network_policies": endpoints + ` What was true is "Disabled".`,
		"private_endpoint_network_policies_enabled":      endpoints + ` What was true is "Enabled".`,
		"enforce_private_link_service_network_policies":  "It is now private_link_service_network_policies_enabled, with the opposite value.",
	}
}

func readPrefixes(doc kit.Doc) any {
	if one := doc.String("properties.addressPrefix"); one != "" {
		return []string{one}
	}
	return doc.Get("properties.addressPrefixes")
}

func writePrefixes(doc kit.Doc, v kit.Values) {
	doc.Delete("properties.addressPrefix")
	doc.Delete("properties.addressPrefixes")
	if prefixes := v.Strings("address_prefixes"); len(prefixes) == 1 {
		doc.Set("properties.addressPrefix", prefixes[0])
	} else {
		doc.Set("properties.addressPrefixes", prefixes)
	}
}
