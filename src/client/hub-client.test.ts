import { getEventListeners } from "node:events";
import { expect, test } from "vitest";
import { balancer } from "../../test/harness/balancer.ts";
import { testHub } from "../../test/harness/hub.ts";
import { api, HubClient } from "./index.ts";

test("a call ends at its time limit or its signal, and leaves no listener on a signal that lives on", async () => {
  const server = await testHub();
  const network = await balancer([server.url]);
  const client = new HubClient({ url: network.url, token: (await server.person("owner")).token });
  const lifetime = new AbortController();
  const { signal } = lifetime;
  await client.call(api.me, { signal });
  network.stall();
  await expect(client.call(api.me, { signal, timeoutMs: 50 })).rejects.toMatchObject({ code: "unreachable" });
  expect(getEventListeners(signal, "abort")).toEqual([]);
  const waiting = client.call(api.me, { signal, timeoutMs: 600_000 });
  lifetime.abort();
  await expect(waiting).rejects.toMatchObject({ code: "unreachable" });
});
