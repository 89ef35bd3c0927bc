package azure

import (
	"net/netip"
	"path"
	"slices"
)

// reservedAtStart is how many of a subnet's first addresses Azure keeps. It
// keeps the last one too.
const reservedAtStart = 4

func addressKey(subnet string, address netip.Addr) string {
	return entryKey("address", subnet, address.String())
}

func (r *request) addressesIn(subnet string) []netip.Addr {
	var addresses []netip.Addr
	for _, key := range r.Children(entryKey("address", subnet)) {
		if address, err := netip.ParseAddr(path.Base(key)); err == nil {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

func firstUsable(prefix netip.Prefix) netip.Addr {
	address := prefix.Addr()
	for range reservedAtStart {
		address = address.Next()
	}
	return address
}

func usable(prefix netip.Prefix, address netip.Addr) bool {
	return !address.Less(firstUsable(prefix)) && prefix.Contains(address.Next())
}

// takeAddress reserves a given address of a subnet for the resource being written.
func (r *request) takeAddress(w *write, subnet doc, text string) error {
	prefixes, _ := subnetPrefixes(subnet) // Checked when it was stored.
	address, err := netip.ParseAddr(text)
	i := slices.IndexFunc(prefixes, func(prefix netip.Prefix) bool { return prefix.Contains(address) })
	switch key := addressKey(subnet.id(), address); {
	case err == nil && i < 0 && r.isAssumed(subnet.id()): // Its range is made up.
	case err != nil || i < 0:
		return badRequest("PrivateIPAddressNotInSubnet", "Private static IP address %s does not belong to the range of subnet %s.", text, subnet.id())
	case !usable(prefixes[i], address):
		return badRequest("PrivateIPAddressInReservedRange", "Private static IP address %s falls within the reserved IP range of subnet prefix %s.", text, prefixes[i])
	case slices.Contains(w.entries, key) || r.reserve(w, key) != "":
		return badRequest("PrivateIPAddressInUse", "Private static IP address %s is already in use in subnet %s.", text, subnet.id())
	}
	return nil
}

// allocateAddress reserves the lowest free IPv4 address of a subnet.
func (r *request) allocateAddress(w *write, subnet doc) (string, error) {
	return r.allocateAddressOf(w, subnet, false)
}

func (r *request) allocateAddressOf(w *write, subnet doc, version6 bool) (string, error) {
	prefixes, _ := subnetPrefixes(subnet) // Checked when it was stored.
	inSubnet := entryKey("address", subnet.id()) + "/"
	for _, prefix := range prefixes {
		for address := firstUsable(prefix); address.Is6() == version6 && usable(prefix, address); address = address.Next() {
			if key := inSubnet + address.String(); !r.Has(key) && !slices.Contains(w.entries, key) {
				w.entries = append(w.entries, key)
				return address.String(), nil
			}
		}
	}
	return "", badRequest("SubnetIsFull", "Subnet %s does not have enough capacity for another IP address.", subnet.id())
}
