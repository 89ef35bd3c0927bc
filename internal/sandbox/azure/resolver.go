package azure

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon-iac/tenon/internal/catalog/azure"
	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

const (
	// resolverHost stands for the resolver that each virtual network has.
	resolverHost = "resolver.azure.internal"

	maxAliases = 8
)

// resolution is what a network's resolver makes of a host name.
type resolution struct {
	// Addresses is empty for a host that resolves publicly or not at all.
	Addresses []string `json:"addresses"`
	// How says which zone and record decided.
	How string `json:"how"`
}

// privateAlias is the name that public DNS points a private link host at.
func privateAlias(host string) string {
	alias, _ := azure.PrivateAlias(host)
	return cmp.Or(alias, host)
}

func serveResolver(r *request) (sim.Reply, error) {
	network := r.find(r.Query.Get("network"), azure.VirtualNetwork)
	if network == nil {
		return sim.Reply{}, notFound("ResourceNotFound", "The virtual network '%s' was not found.", r.Query.Get("network"))
	}
	return sim.OK(r.resolve(network.id(), r.Query.Get("name")))
}

// resolve looks a host up as a machine in a network would: in the linked zone
// that matches it most closely, else by its public alias.
func (r *request) resolve(network, host string) resolution {
	for range maxAliases {
		host = strings.ToLower(strings.TrimSuffix(host, "."))
		zone, name := r.linkedZone(network, host)
		if zone == "" {
			if privateAlias(host) == host {
				return resolution{How: fmt.Sprintf("no private DNS zone for %s is linked to %s, so it resolves to a public address", host, shortID(network))}
			}
			host = privateAlias(host)
			continue
		}
		set := r.recordSet(zone, name)
		if alias := set.str("properties.cnameRecord.cname"); alias != "" {
			host = alias
			continue
		}
		found := resolution{How: fmt.Sprintf("the zone %s has no A record named %q", parseID(zone).name, name)}
		for _, a := range set.docs("properties.aRecords") {
			found.Addresses = append(found.Addresses, a.str("ipv4Address"))
			found.How = fmt.Sprintf("the record %q of the zone %s gives %s", set.name(), parseID(zone).name, strings.Join(found.Addresses, ", "))
		}
		return found
	}
	return resolution{How: "its CNAME records form a loop"}
}

// linkedZone finds the zone that answers for host, and host's name in it.
func (r *request) linkedZone(network, host string) (zone, name string) {
	labels := strings.Split(host, ".")
	for i := range labels {
		if link, linked := r.holderOf(zoneKey(network, strings.Join(labels[i:], "."))); linked {
			if i == 0 {
				return parseID(link.ID).parent, "@"
			}
			return parseID(link.ID).parent, strings.Join(labels[:i], ".")
		}
	}
	return "", ""
}

// recordSet is the A or CNAME set of a name, or of the closest wildcard.
func (r *request) recordSet(zone, name string) doc {
	names := []string{name}
	for rest := name; rest != "" && rest != "@"; {
		_, rest, _ = strings.Cut(rest, ".")
		names = append(names, strings.TrimSuffix("*."+rest, "."))
	}
	for _, candidate := range names {
		for _, recordType := range []string{"A", "CNAME"} {
			if set := r.find(zone+"/"+recordType+"/"+candidate, azure.PrivateZone+"/"+recordType); set != nil {
				return set
			}
		}
	}
	return nil
}

// privateAddresses lists where a network can reach a target's host: at the
// approved endpoints in that network and its peers. The network may also be the
// subscription, which holds them all.
func (r *request) privateAddresses(network, target, host string) []string {
	var addresses []string
	for _, endpoint := range r.usersOfKind(target, azure.PrivateEndpoint) {
		if !r.reaches(network, endpoint.str("properties.subnet.id")) || !linkOf(endpoint).is(linkState+".status", "Approved") {
			continue
		}
		for _, h := range r.hostsOf(endpoint) {
			if h.host == host {
				addresses = append(addresses, h.address)
			}
		}
	}
	return addresses
}

func (found resolution) leadsTo(addresses []string) bool {
	return len(found.Addresses) > 0 && !slices.ContainsFunc(found.Addresses, func(a string) bool { return !slices.Contains(addresses, a) })
}
