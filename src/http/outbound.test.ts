import { once } from "node:events";
import { createServer } from "node:http";
import { describe, expect, test } from "vitest";
import { cleanUp } from "../../test/harness/clean-up.ts";
import { createOutbound, ForbiddenAddressError } from "./outbound.ts";
import { addressPolicy, isPublicAddress } from "./outbound-addresses.ts";

async function serve(handle) {
  const seen = [];
  const server = createServer((request, response) => {
    seen.push(request);
    handle(request, response);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  cleanUp(() => server.close().closeAllConnections());
  return { port: server.address().port, seen };
}

describe("classifying addresses", () => {
  const closed = `127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1 198.18.0.1 224.0.0.1
    255.255.255.255 :: ::1 fe80::1 fd00::1 ::ffff:127.0.0.1 ::ffff:a00:1 ::7f00:1 64:ff9b::a00:1 2002:a00:1::`;
  test.each(closed.split(/\s+/))("%s is private", (address) => expect(isPublicAddress(address)).toBe(false));
  test.each(["1.1.1.1", "172.32.0.1", "2606:4700::1111"])("%s is public", (address) => {
    expect(isPublicAddress(address)).toBe(true);
  });

  test("the operator's list opens a name, an address or a range, and nothing else", () => {
    const permits = addressPolicy(["CI.internal", "10.0.0.7", "192.168.4.0/24"]);
    expect(["10.0.0.7", "192.168.4.9", "10.0.0.8", "fd00::1"].map((address) => permits("x", address))).toEqual([
      true,
      true,
      false,
      false,
    ]);
    expect(permits("ci.internal", "10.9.9.9")).toBe(true);
    expect(() => addressPolicy(["http://x"])).toThrow("not a host name");
  });
});

test.each(["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])("%s is never connected to", async (host) => {
  const { port, seen } = await serve((_, response) => response.end());
  await expect(createOutbound().request(`http://${host}:${port}/`)).rejects.toThrow(ForbiddenAddressError);
  expect(seen).toEqual([]);
});

test("a listed name is reached, but its redirect to an unlisted address is not followed", async () => {
  const inner = await serve((_, response) => response.end());
  const { port } = await serve((request, response) => {
    const location = { "/away": `http://127.0.0.1:${inner.port}/`, "/near": "/", "/loop": "/loop" }[request.url];
    response.writeHead(location ? 302 : 200, location ? { location } : {}).end("hello");
  });
  const get = (path) => createOutbound({ allowPrivate: ["localhost"] }).request(`http://localhost:${port}${path}`);
  expect(String((await get("/near")).body)).toBe("hello");
  await expect(get("/away")).rejects.toThrow(ForbiddenAddressError);
  await expect(get("/loop")).rejects.toThrow("redirected more than");
  expect(inner.seen).toEqual([]);
});

test("a reply that is too large or never ends is cut off", async () => {
  const { port } = await serve((_, response) => response.write("x".repeat(2000)));
  const get = (limits) => createOutbound({ allowPrivate: ["127.0.0.1"] }).request(`http://127.0.0.1:${port}`, limits);
  await expect(get({ maxBytes: 1000 })).rejects.toThrow("more than 1000 bytes");
  await expect(get({ timeoutMs: 50 })).rejects.toThrow("did not answer");
});
