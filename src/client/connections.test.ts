import { setImmediate as nextTurn } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { cleanUp } from "../../test/harness/clean-up.ts";
import { listen as events, testHub } from "../../test/harness/hub.ts";
import { listen } from "../http/listen.ts";
import { api, HubClient } from "./index.ts";

test("closing a stream ends its connection, also after a garbage collection", async () => {
  const { hub, person } = await testHub();
  const stream = await events((await person("ada")).client);
  setFlagsFromString("--expose-gc");
  for (let round = 0; round < 3; round++) await nextTurn().then(() => runInNewContext("gc")());
  stream.close();
  await expect.poll(() => hub.streams.count, { timeout: 8_000 }).toBe(0);
});

test("a redirect is not followed, and counts as a hub that cannot be reached", async () => {
  const paths = [];
  const redirect = ({ url }) =>
    paths.push(url) && new Response(null, { status: 307, headers: { Location: "/elsewhere" } });
  const { url, close } = await listen(redirect, { port: 0, address: "127.0.0.1", what: "proxy" });
  cleanUp(close);
  await expect(new HubClient({ url, token: "secret" }).call(api.me)).rejects.toMatchObject({ code: "unreachable" });
  expect(paths).toHaveLength(1);
});
