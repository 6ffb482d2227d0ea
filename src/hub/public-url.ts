import { networkInterfaces } from "node:os";
import { httpUrl, isWildcard } from "../http/listen.ts";

/** The address to put in links: the one given, or else one that other devices can reach if the hub listens for them. */
export function publicUrlFor(options: { publicUrl?: string; listen: string }, port: number): string {
  if (options.publicUrl) return options.publicUrl;
  if (!isWildcard(options.listen)) return httpUrl(options.listen, port);
  const outward = Object.entries(networkInterfaces())
    .filter(([name]) => !/^(docker|br-|veth|virbr|vmnet|bridge)/.test(name))
    .flatMap(([, addresses]) => addresses ?? [])
    .find(({ family, internal }) => family === "IPv4" && !internal);
  return httpUrl(outward?.address ?? "127.0.0.1", port);
}

export function isLoopbackUrl(url: string): boolean {
  return /^(localhost|127\.\d+\.\d+\.\d+|\[::1\])$/.test(new URL(url).hostname);
}
