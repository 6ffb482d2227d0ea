import { createMcpHandler } from "@modelcontextprotocol/server";
import { pino } from "pino";
import { expect, test } from "vitest";
import { z } from "zod";
import { cleanUp } from "../../../../test/harness/clean-up.ts";
import { listen } from "../../../http/listen.ts";
import { createToolServer } from "../../../tools/mcp-server.ts";
import { Mount } from "./mount.ts";

async function serve(port, name) {
  const tools = [
    {
      name,
      title: name,
      description: name,
      input: z.object({}),
      annotations: { readOnlyHint: true },
      handler: () => name,
    },
  ];
  const handler = createMcpHandler(() => createToolServer({ name: "remote", version: "1", tools, context() {} }));
  const guarded = (request) =>
    request.headers.get("X-Team") === "shop" ? handler.fetch(request) : new Response(null, { status: 403 });
  return listen(guarded, { port, address: "127.0.0.1", what: "server" });
}

test("a remote server gets its headers, and is connected and listed again after an outage", async () => {
  const first = await serve(0, "before");
  const config = { type: "http", url: first.url, headers: { "X-Team": "shop" } };
  const mount = new Mount({ name: "remote", config, cwd: "/", log: pino({ level: "silent" }), alert() {} });
  cleanUp(() => mount.close());
  const call = (name) => mount.call({ name, arguments: {} }, new AbortController().signal);
  expect((await call("before")).content).toEqual([{ type: "text", text: "before" }]);

  await first.close();
  expect((await call("before")).isError).toBe(true);
  cleanUp((await serve(first.port, "after")).close);
  expect((await call("after")).content).toEqual([{ type: "text", text: "after" }]);
  expect(mount).toMatchObject({ revision: 2, tools: [{ name: "after" }] });
});
