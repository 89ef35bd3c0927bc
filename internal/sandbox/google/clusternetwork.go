package google

import (
	"cmp"
	"fmt"
	"math/bits"
	"net/netip"
	"slices"
	"strings"
)

const (
	ipEndpoints = "controlPlaneEndpointsConfig.ipEndpointsConfig"
	dnsEndpoint = "controlPlaneEndpointsConfig.dnsEndpointConfig"

	workloadPoolSuffix = ".svc.id.goog"
)

// connectCluster gives a new cluster its network, ranges and endpoints.
func (r *request) connectCluster(name string, cluster doc) error {
	region := regionOf(r.part(3))
	network := within(r.prefix(2)+"/global/networks", cmp.Or(cluster.str("network"), "default"))
	subnet := within("projects/"+projectOf(network)+"/regions/"+region+"/subnetworks", cmp.Or(cluster.str("subnetwork"), lastPart(network)))
	cluster["network"], cluster["subnetwork"] = lastPart(network), lastPart(subnet)
	cluster.set("networkConfig.network", network)
	cluster.set("networkConfig.subnetwork", subnet)
	r.openEndpoints(name, cluster)
	if err := r.joinSubnet(name, cluster, network, subnet); err != nil {
		return err
	}
	return allocateRanges(name, cluster)
}

// joinSubnet holds a cluster to what the sandbox knows of its subnet, and takes
// from that the ranges which the cluster names.
func (r *request) joinSubnet(name string, cluster doc, network, subnet string) error {
	if r.originOf(compute, network) == absent {
		return invalid("Network %q does not exist.", network)
	}
	if cluster.flag("ipAllocationPolicy.createSubnetwork") {
		return nil
	}
	if matches(subnetPath, subnet) && strings.Split(subnet, "/")[3] != regionOf(r.part(3)) {
		return invalid("The subnetwork %s is not in the cluster's region, %s.", subnet, regionOf(r.part(3)))
	}
	custom := madeHere(r.Tx, compute, network) && stored(r.Tx, compute, network).get("autoCreateSubnetworks") == false
	if !r.Has(objectKey(compute, subnet)) && (custom || r.at(compute, subnet).declared() && lastPart(subnet) != lastPart(network)) {
		return invalid("Network %q has no subnetwork %q in the cluster's region.", network, lastPart(subnet))
	}
	if !madeHere(r.Tx, compute, subnet) {
		return nil
	}
	found := stored(r.Tx, compute, subnet)
	if byID(r.Tx, found.str("network")) != network {
		return invalid("The subnetwork %s is not in the network %s.", subnet, network)
	}
	r.recordUses(r.key(name), []reference{{compute, subnet}})
	ranges := found.docs("secondaryIpRanges.*")
	for _, use := range []string{"cluster", "services"} {
		wanted := cluster.str("ipAllocationPolicy." + use + "SecondaryRangeName")
		at := slices.IndexFunc(ranges, func(secondary doc) bool { return secondary.str("rangeName") == wanted })
		switch {
		case at >= 0:
			cluster.set("ipAllocationPolicy."+use+"Ipv4CidrBlock", ranges[at]["ipCidrRange"])
		case wanted != "":
			return invalid("Secondary range %q does not exist in the subnetwork %s.", wanted, subnet)
		}
	}
	return nil
}

// within is the name, from "projects/" on, of what a link, a name or a last part
// refers to. A last part lies in the given collection.
func within(collection, reference string) string {
	if at := strings.Index(reference, "projects/"); at >= 0 {
		return reference[at:]
	}
	return collection + "/" + lastPart(reference)
}

// allocateRanges settles the ranges of a cluster's pods and services.
func allocateRanges(name string, cluster doc) error {
	policy := cluster.sub("ipAllocationPolicy")
	pods, podsErr := chooseRange(cmp.Or(policy.str("clusterIpv4CidrBlock"), cluster.str("clusterIpv4Cidr"), "/14"), "10.64.0.0")
	services, servicesErr := chooseRange(cmp.Or(policy.str("servicesIpv4CidrBlock"), "34.118.224.0/20"), "10.32.0.0")
	if err := cmp.Or(podsErr, servicesErr); err != nil {
		return err
	}
	// The sandbox's own choices may overlap a range that was given.
	given := func(field string) bool { return strings.Contains(policy.str(field), ".") }
	if pods.Overlaps(services) && given("clusterIpv4CidrBlock") && given("servicesIpv4CidrBlock") {
		return invalid("The range of the pods, %s, overlaps that of the services, %s.", pods, services)
	}
	cluster["clusterIpv4Cidr"], cluster["servicesIpv4Cidr"] = pods.String(), services.String()
	if policy.flag("useRoutes") {
		return nil
	}
	for _, field := range []string{"clusterIpv4Cidr", "servicesIpv4Cidr"} {
		cluster.set("ipAllocationPolicy."+field, cluster[field])
		cluster.set("ipAllocationPolicy."+field+"Block", cluster[field])
	}
	cluster.sub("ipAllocationPolicy").fill(doc{
		"useIpAliases": true, "stackType": "IPV4", "podCidrOverprovisionConfig": doc{}, "networkTierConfig.networkTier": "NETWORK_TIER_DEFAULT",
		"clusterSecondaryRangeName": "gke-" + cluster.str("name") + "-pods-" + fingerprint(name),
	})
	return nil
}

// chooseRange reads a range. One that is asked for by its size alone, as "/20",
// is placed at or around start.
func chooseRange(asked, start string) (netip.Prefix, error) {
	text := asked
	if strings.HasPrefix(asked, "/") {
		text = start + asked
	}
	block, err := netip.ParsePrefix(text)
	if err != nil || !block.Addr().Is4() || text == asked && block != block.Masked() {
		return block, invalid("%q is neither a valid IPv4 CIDR range nor a netmask size.", asked)
	}
	return block.Masked(), nil
}

// connectPool gives a new pool its share of the cluster's network.
func connectPool(name string, cluster, pool doc) error {
	// A node gets twice as many addresses as it may have pods.
	pool["podIpv4CidrSize"] = 32 - bits.Len64(uint64(max(1, 2*pool.num("maxPodsConstraint.maxPodsPerNode")-1)))
	pool.fill(doc{"networkConfig.subnetwork": cluster.get("networkConfig.subnetwork")})
	if cluster.flag("networkConfig.defaultEnablePrivateNodes") {
		pool.fill(doc{"networkConfig.enablePrivateNodes": true})
	}
	if !cluster.flag("ipAllocationPolicy.useIpAliases") {
		return nil
	}
	network := pool.sub("networkConfig")
	if network.flag("createPodRange") {
		network.fill(doc{"podRange": "gke-" + pool.str("name") + "-pods-" + fingerprint(name), "podIpv4CidrBlock": "/14"})
	}
	delete(network, "createPodRange") // input only
	network.fill(doc{
		"podRange": cluster.get("ipAllocationPolicy.clusterSecondaryRangeName"), "podIpv4CidrBlock": cluster["clusterIpv4Cidr"],
		"networkTierConfig.networkTier": "NETWORK_TIER_DEFAULT",
	})
	pods, err := chooseRange(network.str("podIpv4CidrBlock"), fmt.Sprintf("10.%d.0.0", 160+4*(stableHash(name)%16)))
	network["podIpv4CidrBlock"] = pods.String()
	return err
}

// openEndpoints gives a control plane its addresses, and takes the older fields
// that describe them for the newer ones.
func (r *request) openEndpoints(name string, cluster doc) {
	private := cluster.sub("privateClusterConfig")
	address := "10.128.0.2"
	if block, err := netip.ParsePrefix(private.str("masterIpv4CidrBlock")); err == nil {
		address = block.Masked().Addr().Next().Next().String()
	}
	if private.flag("enablePrivateNodes") {
		cluster.fill(doc{"networkConfig.defaultEnablePrivateNodes": true})
	}
	cluster.fill(doc{
		dnsEndpoint + ".endpoint":             fmt.Sprintf("gke-%s-%s.%s.gke.goog.tenon.test", fingerprint(name), ProjectNumber(r.project()), r.part(3)),
		dnsEndpoint + ".allowExternalTraffic": false, dnsEndpoint + ".enableK8sTokensViaDns": false, dnsEndpoint + ".enableK8sCertsViaDns": false,
		ipEndpoints + ".enabled": true, ipEndpoints + ".enablePublicEndpoint": !private.flag("enablePrivateEndpoint"),
		ipEndpoints + ".publicEndpoint":           fmt.Sprintf("203.0.113.%d", 1+stableHash(name)%254), // a range kept for documentation
		ipEndpoints + ".privateEndpoint":          address,
		ipEndpoints + ".authorizedNetworksConfig": cluster["masterAuthorizedNetworksConfig"],
	})
	if cluster.flag(ipEndpoints + ".enablePublicEndpoint") {
		cluster.fill(doc{ipEndpoints + ".authorizedNetworksConfig.gcpPublicCidrsAccessEnabled": !cluster.flag(ipEndpoints + ".authorizedNetworksConfig.enabled")})
	}
}

// mirrorEndpoints writes the older fields that describe a control plane's addresses.
func mirrorEndpoints(cluster doc) {
	ip := cluster.sub(ipEndpoints)
	cluster.set("masterAuthorizedNetworksConfig", ip["authorizedNetworksConfig"])
	cluster.set("privateClusterConfig.publicEndpoint", ip["publicEndpoint"])
	cluster.set("privateClusterConfig.privateEndpoint", ip["privateEndpoint"])
	switch {
	case ip["enabled"] == false:
		cluster.set("endpoint", cluster.get(dnsEndpoint+".endpoint"))
	case ip["enablePublicEndpoint"] == false:
		cluster.set("endpoint", ip["privateEndpoint"])
	default:
		cluster.set("endpoint", ip["publicEndpoint"])
	}
}

// keepEndpointsOff restores the one "enabled" flag of GKE's for which false differs
// from absent, and which reading the body has dropped. The path leads to the
// control plane's endpoints in the body.
func (r *request) keepEndpointsOff(body doc, path string) {
	path += ".ipEndpointsConfig.enabled"
	var sent doc
	if r.Decode(&sent) == nil && sent.get(path) == false {
		body.set(path, false)
	}
}
