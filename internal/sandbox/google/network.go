package google

import (
	"cmp"
	"fmt"
	"net/http"
	"net/netip"
	"path"
	"slices"
	"strings"

	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// networkRows are VPC networks and what lies in them.
func networkRows() map[string]row {
	return map[string]row{
		"networks": {
			behaves: true, given: givenNetwork, view: viewNetwork, deleting: deleteNetwork,
			listed: func(*request) []string { return []string{"default"} },
			defaults: doc{
				"autoCreateSubnetworks": true, "routingConfig.routingMode": "REGIONAL", "routingConfig.bgpBestPathSelectionMode": "LEGACY",
				"networkFirewallPolicyEnforcementOrder": "AFTER_CLASSIC_FIREWALL",
			},
			verbs: map[string]verb{
				"addPeering": addPeering, "updatePeering": updatePeering, "removePeering": removePeering,
				"switchToCustomMode": setField("autoCreateSubnetworks", false),
			},
		},
		"subnetworks": {
			behaves: true, required: []string{"network"}, given: givenSubnet, listed: automaticSubnets, settle: settleSubnet,
			defaults: doc{
				"purpose": "PRIVATE", "privateIpGoogleAccess": false, "privateIpv6GoogleAccess": "DISABLE_GOOGLE_ACCESS",
				"stackType": "IPV4_ONLY", "allowSubnetCidrRoutesOverlap": false,
			},
		},
		"firewalls": {
			settle: settleFirewall,
			defaults: doc{
				"network": "global/networks/default", "direction": "INGRESS", "priority": 1000, "disabled": false, "logConfig.enable": false,
			},
		},
		"addresses": {
			settle: settleAddress, defaults: doc{"addressType": "EXTERNAL", "networkTier": "PREMIUM", "status": "RESERVED"},
			view: func(r *request, address doc) {
				if r.showUsers(address) {
					address["status"] = "IN_USE"
				}
			},
		},
		"routes": {defaults: doc{"priority": 1000}, loose: []string{"nextHopInstance"}, settle: settleRoute},
		"routers": {
			required: []string{"network"},
			defaults: doc{
				"encryptedInterconnectRouter": false, "bgp?.advertiseMode": "DEFAULT", "bgp?.keepaliveInterval": 20,
				"nats[].type": "PUBLIC", "nats[].endpointTypes": []string{"ENDPOINT_TYPE_VM"}, "nats[].enableEndpointIndependentMapping": false,
				"bgpPeers[].enable": "TRUE", "interfaces[].ipVersion": "IPV4",
			},
			verbs: map[string]verb{
				"updateRoutePolicy": putRouterPart("routePolicies"), "patchRoutePolicy": putRouterPart("routePolicies"),
				"getRoutePolicy": getRouterPart("routePolicies", "policy"), "deleteRoutePolicy": deleteRouterPart("routePolicies", "policy"),
				"updateNamedSet": putRouterPart("namedSets"), "patchNamedSet": putRouterPart("namedSets"),
				"getNamedSet": getRouterPart("namedSets", "namedSet"), "deleteNamedSet": deleteRouterPart("namedSets", "namedSet"),
			},
		},
		"vpnGateways": {defaults: doc{"stackType": "IPV4_ONLY", "gatewayIpVersion": "IPV4"}, settle: settleVPNGateway},
		"vpnTunnels": {
			hidden: []string{"sharedSecret"},
			defaults: doc{
				"ikeVersion": 2, "localTrafficSelector": []string{"0.0.0.0/0"}, "remoteTrafficSelector": []string{"0.0.0.0/0"},
				"detailedStatus": "Tunnel is up and running.",
			},
		},
		"interconnectAttachments": {
			kept:     []string{"edgeAvailabilityDomain"},
			defaults: doc{"type": "DEDICATED", "stackType": "IPV4_ONLY", "encryption": "NONE", "pairingKey": "{id}/{region}/1"},
		},
		"firewallPolicies": {id: policyID, settle: settleFirewallPolicy, defaults: doc{"ruleTupleCount": 8}},
		"packetMirrorings": {defaults: doc{"enable": "TRUE", "priority": 1000}},
	}
}

// goneKey marks an object that was there from the start, and has been deleted.
func (r *request) goneKey() string { return "google/gone/" + r.service + "/" + r.name }

func givenNetwork(r *request) doc {
	if path.Base(r.name) != "default" || r.Has(r.goneKey()) {
		return nil
	}
	return doc{"description": "Default network for the project"}
}

func deleteNetwork(r *request, _ doc) error {
	if path.Base(r.name) == "default" {
		r.Put(r.goneKey(), true)
	}
	for _, region := range regions {
		subnet := r.at(compute, r.prefix(2)+"/regions/"+region+"/subnetworks/"+path.Base(r.name))
		if givenSubnet(subnet) == nil {
			continue
		}
		if err := subnet.checkUnused(); err != nil {
			return err
		}
	}
	return nil
}

// viewNetwork lists the subnets, and shows whether each peering has its other half.
func viewNetwork(r *request, network doc) {
	var subnets []any
	for _, user := range r.users() {
		if kindOf(compute, user.name) == "compute/subnetworks" {
			subnets = append(subnets, computeLink+user.name)
		}
	}
	for _, region := range regions {
		if network.flag("autoCreateSubnetworks") {
			subnets = append(subnets, computeLink+r.prefix(2)+"/regions/"+region+"/subnetworks/"+path.Base(r.name))
		}
	}
	delete(network, "subnetworks")
	if subnets != nil {
		network["subnetworks"] = subnets
	}
	for _, item := range network.list("peerings") {
		peering := asDoc(item)
		peer := r.linked("", peering.str("network"))
		var other doc
		r.Get(peer.key(peer.name), &other)
		back := slices.ContainsFunc(other.list("peerings"), func(item any) bool { return asDoc(item).str("network") == computeLink+r.name })
		peering["state"], peering["stateDetails"] = "ACTIVE", "Connected."
		if !back && peer.mustBeMade() {
			peering["state"], peering["stateDetails"] = "INACTIVE", "Waiting for peer network to connect."
		}
	}
}

func peeringAt(network doc, name string) int {
	return slices.IndexFunc(network.list("peerings"), func(item any) bool { return asDoc(item).str("name") == name })
}

func addPeering(r *request, network, body doc) (doc, error) {
	peering := body.sub("networkPeering")
	if peering == nil {
		peering = doc{"name": body["name"], "network": body["peerNetwork"]}
	}
	peer := r.linked(r.prefix(4), peering.str("network"))
	if _, err := peer.find(); err != nil && peer.mustBeMade() {
		return nil, err
	}
	if peeringAt(network, peering.str("name")) >= 0 {
		return nil, invalid("There is already a peering %s on the network %s.", peering.str("name"), r.name)
	}
	for _, ours := range r.subnetRanges("") {
		if at := slices.IndexFunc(peer.subnetRanges(""), ours.Overlaps); at >= 0 {
			return nil, invalid("An IP range in the peer network (%s) overlaps with an IP range in the local network (%s).", peer.subnetRanges("")[at], ours)
		}
	}
	peering["network"] = computeLink + peer.name
	peering.fill(doc{
		"exchangeSubnetRoutes": true, "autoCreateRoutes": true, "stackType": "IPV4_ONLY", "exportCustomRoutes": false, "importCustomRoutes": false,
		"exportSubnetRoutesWithPublicIp": true, "importSubnetRoutesWithPublicIp": false,
	})
	network["peerings"] = append(network.list("peerings"), peering)
	return nil, nil
}

func updatePeering(r *request, network, body doc) (doc, error) {
	changes := body.sub("networkPeering")
	at := peeringAt(network, changes.str("name"))
	if at < 0 {
		return nil, invalid("There is no peering %s on the network %s.", changes.str("name"), r.name)
	}
	delete(changes, "network")
	asDoc(network.list("peerings")[at]).merge(changes)
	return nil, nil
}

func removePeering(r *request, network, body doc) (doc, error) {
	at := peeringAt(network, body.str("name"))
	if at < 0 {
		return nil, invalid("There is no peering %s on the network %s.", body.str("name"), r.name)
	}
	network["peerings"] = slices.Delete(network.list("peerings"), at, at+1)
	return nil, nil
}

// isAutomatic reports whether the network r.name exists and makes its own subnets.
func (r *request) isAutomatic() bool {
	var network doc
	if r.Get(r.key(r.name), &network) {
		return network.flag("autoCreateSubnetworks")
	}
	return givenNetwork(r) != nil
}

// givenSubnet is the one that an automatic network has in each region, under its own name.
func givenSubnet(r *request) doc {
	network := r.at(compute, r.prefix(2)+"/global/networks/"+path.Base(r.name))
	if !network.isAutomatic() {
		return nil
	}
	at := slices.Index(regions, r.part(3))
	if at < 0 {
		at = len(regions)
	}
	start := fmt.Sprintf("10.%d.0.", 128+2*at)
	return doc{"network": computeLink + network.name, "ipCidrRange": start + "0/20", "gatewayAddress": start + "1"}
}

// automaticSubnets names the networks of the project. Those that are automatic have a subnet of that name.
func automaticSubnets(r *request) []string {
	if r.part(2) != "regions" {
		return nil
	}
	ids := []string{"default"}
	for _, key := range r.Children(r.key(r.prefix(2) + "/global/networks")) {
		ids = append(ids, path.Base(key))
	}
	return ids
}

// rangesOf gives the primary and secondary ranges of a subnet, as text.
func rangesOf(subnet doc) []string {
	ranges := []string{subnet.str("ipCidrRange")}
	for _, secondary := range subnet.list("secondaryIpRanges") {
		ranges = append(ranges, asDoc(secondary).str("ipCidrRange"))
	}
	return slices.DeleteFunc(ranges, func(text string) bool { return text == "" })
}

// subnetRanges lists the ranges of the subnets that were made in the network r.name, but for one subnet.
func (r *request) subnetRanges(except string) []netip.Prefix {
	var ranges []netip.Prefix
	for _, user := range r.users() {
		var subnet doc
		if user.name == except || kindOf(compute, user.name) != "compute/subnetworks" || !r.Get(user.key(), &subnet) {
			continue
		}
		for _, text := range rangesOf(subnet) {
			if block, err := netip.ParsePrefix(text); err == nil {
				ranges = append(ranges, block)
			}
		}
	}
	return ranges
}

func settleSubnet(r *request, subnet, _ doc) error {
	network := r.linked(r.prefix(2)+"/global/networks", subnet.str("network"))
	subnet["network"] = computeLink + network.name
	taken := network.subnetRanges(r.name)
	for i, text := range rangesOf(subnet) {
		block, err := netip.ParsePrefix(text)
		if err != nil || block != block.Masked() || block.Bits() > 29 {
			return invalid("Invalid value for field 'resource.ipCidrRange': '%s'. Must be a CIDR address range of at least 8 addresses.", text)
		}
		if at := slices.IndexFunc(taken, block.Overlaps); at >= 0 {
			return invalid("Invalid IPCidrRange: %s conflicts with the range %s in the network '%s'.", text, taken[at], path.Base(network.name))
		}
		taken = append(taken, block)
		if i == 0 {
			subnet["gatewayAddress"] = block.Addr().Next().String()
		}
	}
	if subnet.has("logConfig") {
		subnet["enableFlowLogs"] = subnet.flag("logConfig.enable")
	}
	switch block := stableHash(r.name) & 0xffff; subnet.str("ipv6AccessType") {
	case "EXTERNAL":
		subnet.fill(doc{"externalIpv6Prefix": fmt.Sprintf("2001:db8:0:%x:0:0:0:0/64", block)})
	case "INTERNAL":
		subnet.fill(doc{"internalIpv6Prefix": fmt.Sprintf("fd20:0:0:%x:0:0:0:0/64", block)})
	}
	return nil
}

func settleFirewall(_ *request, rule, _ doc) error {
	if rule.has("allowed") == rule.has("denied") {
		return invalid("Invalid value for field 'resource': exactly one of 'allowed' and 'denied' must be specified.")
	}
	sourced := rule.has("sourceRanges") || rule.has("sourceTags") || rule.has("sourceServiceAccounts")
	switch {
	case rule.str("direction") == "EGRESS":
		rule.fill(doc{"destinationRanges": []any{"0.0.0.0/0"}})
	case !sourced:
		rule["sourceRanges"] = []any{"0.0.0.0/0"}
	}
	return rule.between("priority", 0, 65535)
}

func settleRoute(r *request, route, _ doc) error {
	if route.str("nextHopGateway") == "default-internet-gateway" {
		route["nextHopGateway"] = "global/gateways/default-internet-gateway"
	}
	if ref, ok := r.parseReference(route.str("nextHopGateway")); ok {
		route["nextHopGateway"] = computeLink + ref.name
	}
	return nil
}

// publicAddress is a new address in a range that is kept for benchmarks, and so leads nowhere.
func (r *request) publicAddress() string {
	n := r.Next("google-address")
	return fmt.Sprintf("198.18.%d.%d", n/250%256, 1+n%250)
}

// addressIn is the next address in a subnet, which a link names.
func (r *request) addressIn(link string) string {
	subnet := r.linked("", link)
	found, _ := subnet.find()
	block, err := netip.ParsePrefix(found.str("ipCidrRange"))
	if err != nil || !block.Addr().Is4() {
		return privateAddress(r.name)
	}
	address := block.Addr().Next()
	for range 1 + (r.Next("google-address/"+subnet.name)-1)%max(1, int64(1)<<(32-block.Bits())-4) {
		address = address.Next()
	}
	return address.String()
}

func settleAddress(r *request, address, before doc) error {
	internal := address.str("addressType") == "INTERNAL"
	if internal && r.part(2) == "regions" && !address.has("network") {
		address.fill(doc{"purpose": "GCE_ENDPOINT", "subnetwork": r.prefix(4) + "/subnetworks/default"})
	}
	switch {
	case address.has("address") || before != nil:
	case address.str("ipVersion") == "IPV6":
		address["address"] = fmt.Sprintf("2001:db8:0:%x::", r.Next("google-address"))
	case address.has("prefixLength"):
		address["address"] = fmt.Sprintf("10.%d.0.0", 16+16*(r.Next("google-range")%6))
	case internal:
		address["address"] = r.addressIn(address.str("subnetwork"))
	default:
		address["address"] = r.publicAddress()
	}
	return nil
}

// literalAddress replaces a field's reference to a reserved address with the address itself.
func (r *request) literalAddress(object doc, field string) error {
	text := object.str(field)
	if !strings.Contains(text, "/addresses/") {
		return nil
	}
	reserved := r.linked("", text)
	address, err := reserved.find()
	if err != nil && reserved.mustBeMade() {
		return err
	}
	object[field] = cmp.Or(address.str("address"), privateAddress(text))
	return nil
}

// showUsers lists in an object those that keep it in use, and reports whether there are any.
func (r *request) showUsers(object doc) bool {
	var links []any
	for _, user := range r.users() {
		links = append(links, computeLink+user.name)
	}
	delete(object, "users")
	if links != nil {
		object["users"] = links
	}
	return links != nil
}

func settleVPNGateway(r *request, gateway, _ doc) error {
	if !gateway.has("vpnInterfaces") {
		gateway["vpnInterfaces"] = []any{doc{"id": 0, "ipAddress": r.publicAddress()}, doc{"id": 1, "ipAddress": r.publicAddress()}}
	}
	return nil
}

// policyID is a number for a policy of a folder or an organization, and else its name.
func policyID(r *request, policy doc) string {
	if r.part(0) == "locations" {
		return r.newNumber()
	}
	return policy.str("name")
}

// settleFirewallPolicy keeps the four rules that end every policy.
func settleFirewallPolicy(r *request, policy, before doc) error {
	for i, last := range [][3]string{{"EGRESS", "destIpRanges", "::/0"}, {"INGRESS", "srcIpRanges", "::/0"}, {"EGRESS", "destIpRanges", "0.0.0.0/0"}, {"INGRESS", "srcIpRanges", "0.0.0.0/0"}} {
		priority := int64(lastPriority - 3 + i)
		if slices.ContainsFunc(policy.list("rules"), func(rule any) bool { return asDoc(rule).num("priority") == priority }) {
			continue
		}
		policy["rules"] = append(policy.list("rules"), doc{
			"kind": "compute#firewallPolicyRule", "priority": priority, "action": "goto_next", "direction": last[0], "description": "default rule",
			"match": doc{last[1]: []any{last[2]}, "layer4Configs": []any{doc{"ipProtocol": "all"}}},
		})
	}
	return settleScopedPolicy(r, policy, before)
}

func settleScopedPolicy(r *request, policy, _ doc) error {
	if r.part(0) == "locations" {
		policy["id"], policy["name"] = path.Base(r.name), path.Base(r.name)
		policy["selfLinkWithId"] = policy["selfLink"]
		policy.set("parent", cmp.Or(r.param("parentId"), policy.str("parent")))
	}
	return nil
}

// A router's route policies and named sets are read and written one at a time.

func putRouterPart(list string) verb {
	return func(r *request, _, body doc) (doc, error) {
		body["fingerprint"] = emptyFingerprint
		r.Put(r.sideKey(list+"/"+path.Base(body.str("name"))), []doc{body})
		return nil, nil
	}
}

func getRouterPart(list, parameter string) verb {
	return func(r *request, _, _ doc) (doc, error) {
		found := r.sideList(list + "/" + r.param(parameter))
		if len(found) == 0 {
			return nil, sim.Errorf(http.StatusNotFound, "", "The %s '%s' was not found in %s.", parameter, r.param(parameter), r.name)
		}
		return doc{"resource": found[0]}, nil
	}
}

func deleteRouterPart(list, parameter string) verb {
	return func(r *request, _, _ doc) (doc, error) {
		r.Delete(r.sideKey(list + "/" + r.param(parameter)))
		return nil, nil
	}
}
