import { describe, expect, test } from "vitest";
import { api } from "../../src/client/index.ts";
import { dialects } from "../harness/databases.ts";
import { manualHost, registerAgent, testHub } from "../harness/hub.ts";
import { create } from "../shared-work/work.ts";
import { as, send } from "./raw.ts";
import { sample, spoilt } from "./sample.ts";

const SECRET = "zebra-secret";
const OPEN_TO_ANYONE = ["checkInvitation", "getAccessRequest", "join", "openApi", "requestAccess", "signIn"];

describe.each(dialects)("on %s", (dialect) => {
  /** A hub whose owner has one of every private thing, and every route that its OpenAPI document lists. */
  async function furnished() {
    const server = await testHub(dialect);
    const owner = await server.person("owner");
    const agent = await registerAgent(owner);
    const host = await manualHost(agent, { leaseId: "lease" });
    const room = await owner.createRoom([agent], SECRET);
    const file = await owner.upload(room, SECRET, SECRET);
    const artifact = await create(owner, room, { kind: "chess" }, SECRET);
    const message = await owner.say(room, SECRET, { attachmentIds: [file.id] });
    const turn = await host.startTurn(room);
    const card = await host.openCard(turn, { summary: SECRET });
    const token = await owner.call(api.createToken, { body: { label: SECRET } });
    const invitation = await owner.call(api.invite, { body: {} });
    const things = { rooms: room, attachments: file, artifacts: artifact, messages: message, turns: turn, cards: card };
    const ids = { ...things, credentials: token, invitations: invitation };

    const { paths } = await owner.call(api.openApi);
    const routes = Object.entries(paths).flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, operation]) => {
        const schema = operation.requestBody?.content["application/json"]?.schema;
        const query = operation.parameters.filter((each) => each.in === "query" && each.required);
        const search = new URLSearchParams(query.map(({ name, schema: shape }) => [name, sample(shape, "zebra")]));
        return {
          name: operation.operationId,
          access: operation["x-access"],
          path,
          schema,
          isStream: "text/event-stream" in operation.responses[200].content,
          /** `:id` is filled by the collection that comes before it. */
          call(headers, overrides = {}, body = schema && sample(schema)) {
            const known = {
              ...ids,
              agents: { id: "claude" },
              members: { id: "owner" },
              people: { id: "owner" },
              ...overrides,
            };
            const filled = path.replace(/([\w-]+)\/\{\w+\}/g, (_, kind) => `${kind}/${known[kind]?.id ?? "1"}`);
            return send(server.url, method.toUpperCase(), `${filled}?${search}`, { headers, body });
          },
        };
      }),
    );
    const privateKinds = ({ path }) => Object.keys(ids).filter((kind) => path.includes(`/${kind}/{`));
    return { server, owner, agent, room, routes, privateKinds };
  }

  test("the document lists every route, and a stranger is refused by all but the few ways in", async () => {
    const { routes } = await furnished();
    expect(routes.map(({ name }) => name).sort()).toEqual(Object.keys(api).sort());
    expect(routes.flatMap(({ name, access }) => (access === "anyone" ? name : [])).sort()).toEqual(OPEN_TO_ANYONE);
    for (const { name, access, call } of routes) {
      for (const headers of [{}, as({ token: "canon_api_made-up" })]) {
        const { status, text } = await call(headers);
        expect(text, name).not.toContain(SECRET);
        if (access !== "anyone") expect(status, name).toBe(401);
      }
    }
  });

  test("a non-member, person or agent, can neither see, change nor confirm anything of a room's", async () => {
    const { server, owner, room, routes, privateKinds } = await furnished();
    const outsider = await server.person("outsider");
    const spy = await registerAgent(outsider, "Spy");
    const spyHost = await manualHost(spy, { leaseId: "spy" });
    // A lease that lapsed during the walk would be news of the room.
    await server.hub.write(({ db }) => db.updateTable("hosts").set({ lease_until: "2999-01-01T00:00:00Z" }).execute());
    const ownRoom = await outsider.createRoom([spy]);
    const [overheard, witnessed] = [await outsider.listen("0"), await owner.listen()];
    const callers = {
      person: async () => as(await server.person("outsider")),
      agent: async () => (await spyHost.renew()) && { ...as(spy), "X-Canon-Lease": "spy" },
    };
    for (const [who, signIn] of Object.entries(callers)) {
      for (const route of routes.filter(({ isStream, access }) => !isStream && access !== "anyone")) {
        const what = `${route.name} as an outside ${who}`;
        const headers = await signIn();
        const reply = await route.call(headers);
        expect([reply.status < 500, reply.text.includes(SECRET)], what).toEqual([true, false]);
        const status = { member: 404, owner: 404, admin: 403 }[route.access];
        if (status) expect(reply.status, what).toBe(status);

        const kinds = privateKinds(route);
        if (kinds.length === 0) continue;
        const madeUp = Object.fromEntries(kinds.map((kind) => [kind, { id: "1" }]));
        expect([reply.status >= 400, reply.text], what).toEqual([true, (await route.call(headers, madeUp)).text]);
        if (kinds.length > 1) expect((await route.call(headers, { rooms: ownRoom })).status, what).toBe(404);
      }
    }

    await owner.say(await owner.createRoom([outsider]), "The walk is over");
    await Promise.all(
      [overheard, witnessed].map(({ next }) => next("message.created", ({ text }) => text === "The walk is over")),
    );
    expect(JSON.stringify(overheard.events)).not.toMatch(new RegExp(`${SECRET}|${room.id}`));
    expect(JSON.stringify(witnessed.events)).not.toContain(room.id);
  });

  test("no text field of any route fails the hub over a NUL or a lone surrogate", async () => {
    const { owner, agent, routes } = await furnished();
    for (const { name, access, schema, call } of routes.filter((route) => route.schema)) {
      const headers = ["host", "agent"].includes(access) ? { ...as(agent), "X-Canon-Lease": "lease" } : as(owner);
      for (const body of spoilt(schema, "a\0b\ud800")) {
        expect((await call(headers, {}, body)).status, `${name} ${JSON.stringify(body)}`).toBeLessThan(500);
      }
    }
  });
});
