import { hostRequest } from "../../protocol/host.ts";
import type { HostCall } from "../../protocol/host-calls.ts";
import { toAccount } from "../events/audience.ts";
import type { Hub } from "../hub.ts";
import type { Machine } from "./machines.ts";

/** A host that declares no features hears a call this way. It cannot tell a repeat, so it is asked only once. */
export function askFirstRelease(hub: Hub, machine: Machine, { id, method, settings, body }: HostCall): void {
  const request = hostRequest.parse({ ...(body as object), action: method === "commit" ? "commit" : "diff", settings });
  hub.streams.live(toAccount(machine.accountId), "host.requested", { requestId: id, request });
}
