import { describe, expect, test } from "vitest";
import { api, HubClient } from "../../src/client/index.ts";
import { dialects } from "../harness/databases.ts";
import { testHub } from "../harness/hub.ts";
import { as, send } from "./raw.ts";

describe.each(dialects)("on %s", (dialect) => {
  async function door(options) {
    const server = await testHub(dialect, options);
    const post = (path, body, headers) => send(server.url, "POST", path, { body, headers });
    const me = async (headers) => (await send(server.url, "GET", "me", { headers })).status;
    const linkCode = async (handle) => new URL(await server.signInLink(handle)).hash.slice(1);
    async function device(code, headers) {
      const reply = await post("sign-in", { code }, headers);
      const [cookie] = reply.headers["set-cookie"];
      return { cookie, headers: { Cookie: cookie.split(";")[0], "X-Canon-Page": reply.json.pageSecret } };
    }
    return { server, post, me, linkCode, device };
  }

  test("a link works once, even in a race, and not after it expires", async () => {
    const { server, post, linkCode } = await door();
    const [code, late] = [await linkCode("owner"), await linkCode("owner")];
    const race = await Promise.all([1, 2, 3].map(() => post("sign-in", { code })));
    expect(race.map(({ status }) => status).sort()).toEqual([200, 401, 401]);
    await server.hub.write(({ db }) =>
      db.updateTable("one_time_codes").set({ expires_at: "2000-01-01T00:00:00.000Z" }).execute(),
    );
    expect((await post("sign-in", { code: late })).code).toBe("bad_code");
  });

  test("a pairing code can be typed loosely, once, and dies with the device that showed it", async () => {
    const { post, linkCode, device } = await door();
    const laptop = await device(await linkCode("owner"));
    const pair = async () => (await post("pairings", undefined, laptop.headers)).json.code;
    const [code, orphan] = [await pair(), await pair()];
    expect((await post("sign-in", { code: ` ${code.toLowerCase().replace("-", " – ")} ` })).json.me.handle).toBe(
      "owner",
    );
    await post("sign-out", undefined, laptop.headers);
    for (const dead of [code, orphan]) expect((await post("sign-in", { code: dead })).status).toBe(401);
  });

  test("a cookie counts only with its own page's secret, and neither is a token or is stored", async () => {
    const { server, me, linkCode, device } = await door();
    const owner = await server.person("owner");
    const unused = await linkCode("owner");
    const [one, other] = [await device(await linkCode("owner")), await device(await linkCode("owner"))];
    const [name, value] = one.headers.Cookie.split("=");
    expect(name).toBe(`canon_${server.hub.environmentId}`);
    expect(one.cookie).toMatch(/HttpOnly; SameSite=Strict$/);
    expect(await me(one.headers)).toBe(200);
    for (const headers of [
      { Cookie: one.headers.Cookie },
      { "X-Canon-Page": one.headers["X-Canon-Page"] },
      { ...other.headers, Cookie: one.headers.Cookie },
      { ...one.headers, ...as({ token: value }) },
      { Cookie: `${name}=${owner.token}` },
    ]) {
      expect(await me(headers), JSON.stringify(headers)).toBe(401);
    }
    const tables = ["credentials", "one_time_codes", "events", "audit"];
    const stored = JSON.stringify(
      await Promise.all(tables.map((table) => server.hub.db.selectFrom(table).selectAll().execute())),
    );
    for (const secret of [value, one.headers["X-Canon-Page"], owner.token, unused])
      expect(stored).not.toContain(secret);
  });

  test("other origins and other host names are refused, and the public address gets a Secure cookie", async () => {
    const publicUrl = "https://canon.example.org";
    const { server, me, linkCode, device } = await door({ publicUrl });
    const proxied = { Host: "canon.example.org", Origin: publicUrl };
    const { cookie, headers } = await device(await linkCode("owner"), proxied);
    expect(cookie).toContain("; Secure");
    expect(await server.signInLink("owner")).toMatch(`${publicUrl}/sign-in#`);
    for (const [extra, status] of [
      [proxied, 200],
      [{ Origin: server.url }, 200],
      [{ Origin: "http://127.0.0.1:1" }, 403],
      [{ Origin: "null" }, 403],
      [{ Origin: `${publicUrl}.evil.example` }, 403],
      [{ Host: "evil.example", Origin: "http://evil.example" }, 403],
      [{ Host: "evil.example", "X-Forwarded-Host": "canon.example.org" }, 403],
    ]) {
      expect(await me({ ...headers, ...extra }), JSON.stringify(extra)).toBe(status);
    }
  });

  test.each([
    [[], 429],
    [["127.0.0.1"], 401],
  ])(
    "guessing codes is limited by address; trusting the proxies %j, another visitor then gets %i",
    async (trustProxy, status) => {
      const { post } = await door({ rateLimits: true, trustProxy });
      const guess = (forwarded) => post("sign-in", { code: "AAAA-AAAA" }, { "X-Forwarded-For": forwarded });
      for (let attempt = 0; attempt < 20; attempt++)
        expect((await guess(`198.51.100.${attempt}, 203.0.113.1`)).status).toBe(401);
      const refusal = await guess("203.0.113.1");
      expect([refusal.code, Number(refusal.headers["retry-after"]) > 0]).toEqual(["rate_limited", true]);
      expect((await guess("203.0.113.2")).status).toBe(status);
    },
  );

  if (dialect === "postgres") {
    test("processes share one count", async () => {
      const { server } = await door({ rateLimits: true });
      const urls = [server.url, (await server.again({ port: 0 })).url];
      const guesses = Array.from({ length: 22 }, (_, n) =>
        send(urls[n % 2], "POST", "sign-in", { body: { code: "x" } }),
      );
      expect((await Promise.all(guesses)).filter(({ status }) => status === 429)).toHaveLength(2);
    });
  }

  test("a client sends no credential to a hub that reports another environment", async () => {
    const { server } = await door();
    const { token } = await server.person("owner");
    const client = (environmentId) => new HubClient({ url: server.url, token, environmentId }).call(api.me);
    await expect(client("env_other")).rejects.toMatchObject({ code: "wrong_environment" });
    expect((await client(server.hub.environmentId)).handle).toBe("owner");
  });
});
