import type { IncomingMessage } from "node:http";
import { BlockList, isIP } from "node:net";

/** Finds who is calling. `X-Forwarded-For` counts only as far back as the proxies listed (addresses or CIDR ranges). */
export function clientAddressFinder(trustedProxies: readonly string[]): (request: IncomingMessage) => string {
  const trusted = new BlockList();
  for (const proxy of trustedProxies) {
    const [address = "", prefix] = proxy.split("/");
    if (!isIP(address)) throw new Error(`--trust-proxy takes an IP address or a CIDR range, not "${proxy}".`);
    if (prefix) trusted.addSubnet(address, Number(prefix), family(address));
    else trusted.addAddress(address, family(address));
  }
  return (request) => {
    let address = request.socket.remoteAddress ?? "unknown";
    if (trustedProxies.length === 0) return address;
    const hops = String(request.headers["x-forwarded-for"] ?? "").split(",");
    while (trusted.check(address, family(address))) {
      const earlier = hops.pop()?.trim() ?? "";
      if (!isIP(earlier)) break;
      address = earlier;
    }
    return address;
  };
}

function family(address: string): "ipv4" | "ipv6" {
  return isIP(address) === 6 ? "ipv6" : "ipv4";
}
