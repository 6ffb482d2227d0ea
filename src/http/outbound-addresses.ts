import ipaddr from "ipaddr.js";

const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");

/** False for loopback, private, link-local, reserved and multicast addresses, and for the IPv6 forms that wrap IPv4. */
export function isPublicAddress(address: string): boolean {
  const parsed = ipaddr.process(address);
  return parsed.range() === "unicast" && (parsed.kind() === "ipv4" || parsed.match(GLOBAL_IPV6));
}

/** Whether `host` may be reached at `address`. `listed` holds the operator's exceptions: names, addresses or ranges. */
export function addressPolicy(listed: readonly string[]): (host: string, address: string) => boolean {
  const names = new Set<string>();
  const ranges: ReturnType<typeof ipaddr.parseCIDR>[] = [];
  for (const entry of listed) {
    if (ipaddr.isValidCIDR(entry)) ranges.push(ipaddr.parseCIDR(entry));
    else if (ipaddr.isValid(entry)) ranges.push(ipaddr.parseCIDR(`${entry}/${entry.includes(":") ? 128 : 32}`));
    else if (/^[\w.-]+$/.test(entry)) names.add(entry.toLowerCase());
    else throw new Error(`"${entry}" is not a host name, an IP address or a CIDR range.`);
  }
  return (host, address) => {
    if (isPublicAddress(address) || names.has(host)) return true;
    const parsed = ipaddr.process(address);
    return ranges.some((range) => range[0].kind() === parsed.kind() && parsed.match(range));
  };
}
