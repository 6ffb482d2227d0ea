import type { Keypair } from "../envelope/sealing.ts";
import { connectMirror, type MirrorTarget } from "../fetch/fetching.ts";
import type { MirrorClient } from "../fetch/mirror-client.ts";

/** Where a session's documents live: a hub's mirror, any other mirror, or a store on this machine. */
export interface Destination {
  kind: "hub" | "mirror" | "local";
  /** For people: a URL or a folder. */
  location: string;
  mirror: MirrorClient;
  /** What its founder is pinned under. */
  pinName: string;
  /** Where a person can look at an author's work. */
  portal?(did: string): string;
  /** Makes a key known as the caller's, before it first writes. */
  bind?(keypair: Keypair): Promise<void>;
  /** Account handles by key. They are the hub's word, which no signature covers. */
  handles?(): Promise<Map<string, string>>;
  close?(): Promise<void>;
}

export function mirrorDestination(target: MirrorTarget): Destination {
  const mirror = connectMirror(target);
  const { url } = mirror;
  return { kind: "mirror", location: url, mirror, pinName: url, portal: (did) => `${url}/profile/${did}` };
}
