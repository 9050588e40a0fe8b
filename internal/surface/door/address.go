package door

import (
	"net/netip"
	"slices"
	"strings"

	"assay/internal/platform/fault"
)

// Address returns where a request came from. X-Forwarded-For is read from its
// end, and only for as long as the address before it is a trusted proxy's.
func (v *Visit) Address() netip.Addr {
	peer, _ := netip.ParseAddrPort(v.r.RemoteAddr) // The server has written it.
	address := peer.Addr().Unmap().WithZone("")
	hops := strings.Split(strings.Join(v.r.Header.Values("X-Forwarded-For"), ","), ",")
	for i := len(hops) - 1; i >= 0 && hops[i] != "" && within(v.door.Proxies, address); i-- {
		// A hop that cannot be read is in no list, so it is neither trusted nor allowed.
		hop, _ := netip.ParseAddr(strings.TrimSpace(hops[i]))
		address = hop.Unmap().WithZone("")
	}
	return address
}

// Network returns the name under which a visitor's tries are counted. One IPv6 customer has a whole /64.
func (v *Visit) Network() string {
	address := v.Address()
	if address.Is6() {
		return netip.PrefixFrom(address, 64).Masked().String()
	}
	return address.String()
}

func within(networks []netip.Prefix, address netip.Addr) bool {
	return slices.ContainsFunc(networks, func(network netip.Prefix) bool { return network.Contains(address) })
}

func (v *Visit) allowed() error {
	if len(v.door.Allowed) == 0 || within(v.door.Allowed, v.Address()) {
		return nil
	}
	return fault.Forbidden("address_not_allowed", "The address %s is not in ASSAY_IP_ALLOWLIST.", v.Address())
}
