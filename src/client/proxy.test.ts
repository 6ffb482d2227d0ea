import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { api, HubClient } from "./index.ts";

test("a proxy's own 404 is a wrong address at first, and a hub that is away once the hub has answered", async () => {
  let reply = [404, "404 page not found"];
  const proxy = createServer((_, response) => response.writeHead(reply[0]).end(reply[1]));
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  const client = new HubClient({ url: `http://127.0.0.1:${proxy.address().port}` });
  await expect(client.call(api.me)).rejects.toMatchObject({ status: 404, passing: false });

  reply = [200, "{}"];
  await client.call(api.signOut);
  reply = [404, "404 page not found"];
  await expect(client.call(api.me)).rejects.toMatchObject({ code: "unreachable", passing: true });
  reply = [404, JSON.stringify({ error: { code: "not_found", message: "There is no such room." } })];
  await expect(client.call(api.me)).rejects.toMatchObject({ status: 404, passing: false });
});
