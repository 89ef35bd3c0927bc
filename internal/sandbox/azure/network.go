package azure

import (
	"net/netip"
	"path"
	"slices"
	"strings"

	"github.com/tenon-iac/tenon/internal/catalog/azure"
)

const networkName = `[a-zA-Z0-9]([-\w.]{0,78}\w)?`

func networkKinds() []*kind {
	return []*kind{{
		name: azure.VirtualNetwork, tracked: true, writes: withOperation, slowDelete: true, etag: true,
		namePattern: networkName,
		required:    []string{"properties.addressSpace.addressPrefixes"},
		computed:    []string{"properties.resourceGuid"},
		defaults:    `{"properties": {"enableDdosProtection": false, "privateEndpointVNetPolicies": "Disabled"}}`,
		admit:       admitNetwork, inline: []string{"subnets"}, lists: []string{"virtualNetworkPeerings"},
		guard: func(r *request, network doc) error {
			for _, subnet := range r.children(network.id(), "subnets") {
				if err := guardSubnet(r, subnet); err != nil {
					return err
				}
			}
			return nil
		},
	}, {
		name: azure.Subnet, writes: withOperation, slowDelete: true, busyParent: true, etag: true,
		namePattern: networkName,
		defaults: `{"properties": {"delegations": [],
			"privateEndpointNetworkPolicies": "Disabled", "privateLinkServiceNetworkPolicies": "Enabled"}}`,
		choices: map[string][]string{
			"properties.privateEndpointNetworkPolicies": {"Enabled", "Disabled", "NetworkSecurityGroupEnabled", "RouteTableEnabled"},
		},
		usedBy: map[string]string{"ipConfigurations": anyPart}, absent: []string{"properties.addressPrefixes"},
		admit: admitSubnet, show: showSubnet, guard: guardSubnet,
	}}
}

func parsePrefixes(owner string, texts []string) ([]netip.Prefix, error) {
	if len(texts) == 0 {
		return nil, badRequest("NoAddressPrefixOrPoolProvided", "%s has no address prefix.", owner)
	}
	var prefixes []netip.Prefix
	for _, text := range texts {
		prefix, err := netip.ParsePrefix(text)
		if err != nil {
			return nil, badRequest("InvalidAddressPrefixFormat", "Address prefix '%s' of %s is not formatted correctly. It should follow CIDR notation, for example 10.0.0.0/24.", text, owner)
		}
		if prefix != prefix.Masked() {
			return nil, badRequest("InvalidCIDRNotation", "The address prefix %s of %s has an invalid CIDR notation. For the given prefix length, it should be %s.", text, owner, prefix.Masked())
		}
		prefixes = append(prefixes, prefix)
	}
	return prefixes, nil
}

func subnetPrefixes(subnet doc) ([]netip.Prefix, error) {
	if one := subnet.str("properties.addressPrefix"); one != "" {
		return parsePrefixes(subnet.id(), []string{one})
	}
	return parsePrefixes(subnet.id(), subnet.strs("properties.addressPrefixes"))
}

func addressSpace(network doc) ([]netip.Prefix, error) {
	return parsePrefixes(network.id(), network.strs("properties.addressSpace.addressPrefixes"))
}

func admitNetwork(r *request, w *write) error {
	w.once("properties.resourceGuid", r.NewUUID)
	_, err := addressSpace(w.body)
	return err
}

func admitSubnet(r *request, w *write) error {
	prefixes, err := subnetPrefixes(w.body)
	if err != nil {
		return err
	}
	space, _ := addressSpace(w.parent) // Checked when it was stored.
	for _, prefix := range prefixes {
		inside := slices.ContainsFunc(space, func(outer netip.Prefix) bool { return outer.Bits() <= prefix.Bits() && outer.Contains(prefix.Addr()) })
		if !inside && !r.isAssumed(w.parent.id()) {
			return badRequest("NetcfgSubnetRangeOutsideVnet", "Subnet '%s' is not valid because its IP address range is outside the IP address range of virtual network '%s'.", w.body.name(), w.parent.name())
		}
		if prefix.Addr().Is4() && prefix.Bits() > 29 {
			return badRequest("NetcfgInvalidSubnet", "Subnet '%s' is not valid in virtual network '%s': the smallest subnet is a /29.", w.body.name(), w.parent.name())
		}
	}
	if err := r.reserveRanges(w, prefixes); err != nil {
		return err
	}
	for _, address := range r.addressesIn(w.id()) {
		if !slices.ContainsFunc(prefixes, func(prefix netip.Prefix) bool { return prefix.Contains(address) }) {
			return badRequest("InUseSubnetCannotBeUpdated", "Subnet %s is in use and cannot be updated: %s would fall outside it.", w.body.name(), address)
		}
	}
	completeSubnet(w)
	return nil
}

// reserveRanges reads the ranges of the other subnets from their entries' keys, which
// is much cheaper than decoding each subnet of a large network.
func (r *request) reserveRanges(w *write, prefixes []netip.Prefix) error {
	for _, key := range r.Children(entryKey("range", w.parent.id())) {
		taken, _ := netip.ParsePrefix(strings.Replace(path.Base(key), "_", "/", 1))
		if !slices.ContainsFunc(prefixes, taken.Overlaps) {
			continue
		}
		if other := r.heldByOther(key, w.id()); other != "" {
			return badRequest("NetcfgSubnetRangesOverlap", "Subnet '%s' is not valid because its IP address range overlaps with that of subnet '%s' in virtual network '%s'.", w.body.name(), path.Base(other), w.parent.name())
		}
	}
	for _, prefix := range prefixes {
		r.reserve(w, entryKey("range", w.parent.id(), strings.Replace(prefix.String(), "/", "_", 1)))
	}
	return nil
}

func completeSubnet(w *write) {
	w.body.set("properties.privateEndpoints", nil)
	for _, delegation := range w.body.docs("properties.delegations") {
		delegation.merge(doc{"id": w.id() + "/delegations/" + delegation.name(), "properties": doc{"provisioningState": "Succeeded"}})
		if len(delegation.strs("properties.actions")) == 0 {
			delegation.set("properties.actions", []string{azure.Subnet + "/join/action"})
		}
	}
	for _, endpoint := range w.body.docs("properties.serviceEndpoints") {
		endpoint.merge(doc{"provisioningState": "Succeeded", "locations": []string{w.parent.str("location")}})
	}
}

func showSubnet(r *request, subnet doc) {
	var endpoints []doc
	for _, id := range r.users(subnet.id()) {
		if parseID(id).is(azure.PrivateEndpoint) {
			endpoints = append(endpoints, doc{"id": id})
		}
	}
	if endpoints != nil {
		subnet.set("properties.privateEndpoints", endpoints)
	}
}

func guardSubnet(r *request, subnet doc) error {
	if users := r.users(subnet.id()); len(users) > 0 {
		return badRequest("InUseSubnetCannotBeDeleted", "Subnet %s is in use by %s and cannot be deleted. In order to delete the subnet, delete all the resources within the subnet.", subnet.name(), users[0])
	}
	return nil
}
