import { describe, expect, test } from "vitest";
import { api } from "../../src/client/index.ts";
import { generateKeypair, registerWebhook } from "../../src/seal/index.ts";
import { dialects } from "../harness/databases.ts";
import { registerAgent, testHub } from "../harness/hub.ts";
import { scratchDirectory } from "../harness/scratch.ts";
import { note, sign, testServer, testSession } from "./mirrors.ts";

const as = ({ url, token }, more) => testSession({ hub: { url, token }, ...more });
const bearer = ({ token }) => ({ headers: { Authorization: `Bearer ${token}` } });

describe.each(dialects)("the hub's mirror on %s", (dialect) => {
  test("answers members only, and a removed member's stream, webhook and weight end", async () => {
    const hub = await testHub(dialect, { allowPrivate: ["127.0.0.1"] });
    const [admin, guest] = [await hub.person("admin"), await hub.person("guest")];
    for (const path of ["index", "stream", "resolve?q=a", ".well-known/seal.json", "documents", "nothing"]) {
      for (const method of ["GET", "POST"])
        expect((await fetch(`${hub.url}/seal/${path}`, { method })).status).toBe(401);
    }
    const [owner, visitor] = [await as(admin), await as(guest)];
    const { hash: target } = await visitor.call("remember", { content: "Vouched for" });
    await owner.call("respond", { target, success: true });
    const received = [];
    const url = await testServer((request) => ({ status: received.push(request.url) && 200 }));
    await expect(registerWebhook(visitor.session.mirror, { url }, generateKeypair())).rejects.toMatchObject({
      status: 403,
    });
    for (const [name, { session }] of Object.entries({ visitor, owner })) {
      await registerWebhook(session.mirror, { url: `${url}/${name}` }, await session.signingKey());
    }
    const stream = await fetch(`${hub.url}/seal/stream`, bearer(guest));
    const { did } = await visitor.call("whoami");

    await admin.call(api.removePerson, { params: { handle: "guest" } });
    await owner.call("remember", { content: "Said afterwards" });
    expect(await stream.text()).not.toContain("afterwards");
    await expect.poll(() => hub.hub.db.selectFrom("seal_webhooks").selectAll().execute()).toHaveLength(1);
    await expect.poll(() => received).toEqual(["/owner"]);
    expect(await owner.call("profile", { did })).toMatchObject({ handle: "guest", weight: 0 });
  });

  test("another member's outcome grounds a document, and one's own agent's does not", async () => {
    const hub = await testHub(dialect);
    const beside = await hub.again({ port: 0, home: scratchDirectory() });
    const [ada, ben] = [await hub.person("ada"), await beside.person("ben")];
    const home = scratchDirectory();
    const [author, agent, reader] = [
      await as(ada, { home }),
      await as(await registerAgent(ada), { home }),
      await as(ben),
    ];
    const { hash } = await author.call("remember", { content: "Pin the driver" });
    const found = async () => (await reader.call("resolve", { query: "driver" })).results;
    await agent.call("respond", { target: hash, success: true });
    expect(await found()).toMatchObject([{ hash, handle: "ada", groundingDepth: null, signals: { coldStart: false } }]);
    await reader.call("respond", { target: hash, success: true });
    expect(await found()).toMatchObject([{ groundingDepth: 0, signals: { successes: 1 } }]);
    expect(await agent.call("whoami")).toMatchObject({ handle: "claude", store: "hub" });
  });

  test("a key is bound only by a fresh proof made for that account", async () => {
    const hub = await testHub(dialect);
    const [ada, ben] = [await hub.person("ada"), await hub.person("ben")];
    const key = generateKeypair();
    const bind = (person, payload, more) =>
      person.call(api.bindKey, { body: { proof: sign(key, "key-binding", payload, more) } });
    const challenge = await ada.call(api.keyChallenge);
    await expect(bind(ben, challenge)).rejects.toMatchObject({ status: 400 });
    await expect(bind(ada, { ...challenge, environmentId: "other" })).rejects.toMatchObject({ status: 400 });
    await expect(bind(ada, challenge, { createdAt: "2020-01-01T00:00:00Z" })).rejects.toMatchObject({ status: 400 });
    await expect(ada.call(api.bindKey, { body: { proof: "me" } })).rejects.toMatchObject({ status: 400 });
    expect(await bind(ada, challenge)).toMatchObject({ did: key.did, account: { handle: "ada" } });
    await expect(bind(ben, await ben.call(api.keyChallenge))).rejects.toMatchObject({ code: "key_taken" });
  });

  test("an admin withholds, and an owner erases what their agent signed", async () => {
    const hub = await testHub(dialect);
    const [admin, ben] = [await hub.person("admin"), await hub.person("ben")];
    const { call, session } = await as(await registerAgent(ben));
    const { hash } = await call("remember", { content: "Regrettable" });
    const envelope = await session.mirror.document(hash);
    const params = { hash };
    await expect(ben.call(api.withholdDocument, { params, body: { withheld: true } })).rejects.toMatchObject({
      status: 403,
    });
    await admin.call(api.withholdDocument, { params, body: { withheld: true } });
    await expect(call("fetch", params)).rejects.toMatchObject({ code: "withheld" });
    expect((await admin.call(api.listWithheld)).items).toMatchObject([params]);
    await admin.call(api.withholdDocument, { params, body: { withheld: false } });
    expect((await call("fetch", params)).verified).toBe(true);

    await expect(admin.call(api.eraseDocument, { params })).rejects.toMatchObject({ status: 403 });
    await ben.call(api.eraseDocument, { params });
    await expect(session.mirror.publish(envelope)).rejects.toMatchObject({ code: "deleted" });
    const unbound = note(generateKeypair(), "A stranger's");
    await session.mirror.publish(unbound);
    await expect(ben.call(api.eraseDocument, { params: unbound })).rejects.toMatchObject({ status: 403 });
    const actions = (await admin.call(api.listAudit)).items.map(({ action }) => action);
    expect(actions.slice(0, 3)).toEqual(["memory.erased", "memory.restored", "memory.withheld"]);
  });
});

test("a hub's credential goes neither to another environment nor to another mirror", async () => {
  const seen = [];
  const json = { environmentId: "other", version: "1", api: "", stream: "" };
  const url = await testServer(({ headers }) => seen.push(headers.authorization) && { json });
  const hub = { url, token: "token", environmentId: "mine" };
  await expect((await testSession({ hub })).call("mirror_info")).rejects.toMatchObject({ code: "wrong_environment" });
  await expect((await testSession({ hub, mirror: url })).call("mirror_info")).rejects.toMatchObject({
    code: "mirror_lied",
  });
  expect(new Set(seen)).toEqual(new Set([undefined]));
});
