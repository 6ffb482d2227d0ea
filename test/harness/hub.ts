import { pino } from "pino";
import { api, HubClient, newClientId, subscribe } from "../../src/client/index.ts";
import { signInLinkFor, tokenFor } from "../../src/hub/operator.ts";
import { startHub } from "../../src/hub/start-hub.ts";
import { hashSecret, newSecret } from "../../src/local/secrets.ts";
import { cleanUp } from "./clean-up.ts";
import { emptyDatabase } from "./databases.ts";
import { scratchDirectory } from "./scratch.ts";

/** A real hub in this process, on loopback. `person(handle)` makes people; the first is the admin. */
export async function testHub(dialect = "sqlite", options = {}) {
  const settings = {
    home: scratchDirectory(),
    port: 0,
    listen: "127.0.0.1",
    rateLimits: false,
    log: pino({ level: "error" }, process.stderr),
    ...options,
    databaseUrl: options.databaseUrl ?? (await emptyDatabase(dialect)),
  };
  const { hub, url, close } = await startHub(settings);
  cleanUp(close);
  return {
    hub,
    url,
    close,
    /** Starts another process of the same hub: after `close`, on the same port, or beside it with `{port: 0}`. */
    again: (changes = {}) => testHub(dialect, { ...settings, port: Number(new URL(url).port), ...changes }),
    person: async (handle) => actor(url, await tokenFor(hub, handle)),
    signInLink: async (handle) => (await signInLinkFor(hub, handle)).url,
  };
}

/** A person or an agent, acting through the API. */
export async function actor(url, token, leaseId) {
  const client = new HubClient({ url, token, leaseId });
  const me = await client.call(api.me);
  const call = client.call.bind(client);
  const inRoom = (room) => ({ id: room.id ?? room });
  return {
    ...me,
    url,
    token,
    client,
    call,
    createRoom: (members, title) =>
      call(api.createRoom, { body: { members: members.map((m) => m.handle ?? m), title } }),
    say: (room, text, more = {}) =>
      call(api.postMessage, { params: inRoom(room), body: { clientId: newClientId(), text, ...more } }),
    upload: (room, name, bytes) =>
      call(api.upload, { params: inRoom(room), query: { clientId: newClientId(), name }, body: new Blob([bytes]) }),
    messages: async (room) => (await call(api.listMessages, { params: inRoom(room), query: { limit: 200 } })).items,
    openCards: async () => (await call(api.listCards, { query: { state: "open" } })).items,
    answer: (card, body) =>
      call(api.answerCard, { params: { id: card.id }, body: typeof body === "string" ? { decision: body } : body }),
    command: (room, agent, command) =>
      call(api.command, { params: { ...inRoom(room), handle: agent.handle ?? agent }, body: { command } }),
    listen: (cursor) => listen(client, cursor),
  };
}

/** Collects events. `next(type, test)` waits for the first one that matches and has not been taken yet. */
export async function listen(client, cursor) {
  const events = [];
  const taken = new Set();
  const waiting = new Set();
  const refused = deferred();
  const { close } = subscribe(client, {
    cursor,
    onRefused: refused.resolve,
    onEvent(event, position) {
      events.push({ ...event, cursor: position });
      for (const look of waiting) look();
    },
  });
  cleanUp(close);
  function next(type, matches = () => true) {
    return new Promise((resolve) => {
      const look = () => {
        const found = events.find((event) => event.type === type && !taken.has(event) && matches(event.data));
        if (!found) return;
        taken.add(found);
        waiting.delete(look);
        resolve(found.data);
      };
      waiting.add(look);
      look();
    });
  }
  await next("stream.ready");
  const of = (type) => events.filter((event) => event.type === type).map(({ data }) => data);
  return { events, of, next, close, refused: refused.promise };
}

export function deferred() {
  const result = {};
  result.promise = new Promise((resolve) => Object.assign(result, { resolve }));
  return result;
}

/** Registers an agent as `canon register` does. `env` lets a program act as it. */
export async function registerAgent(owner, name = "Claude") {
  const token = newSecret("agk");
  const body = { kind: "registration", name, owner: owner.handle, machine: "a test", tokenHash: hashSecret(token) };
  await owner.answer(await owner.call(api.requestAccess, { body }), "allow");
  const { environmentId } = await owner.client.identify();
  const env = { CANON_HUB_URL: owner.url, CANON_API_KEY: token, CANON_ENVIRONMENT_ID: environmentId };
  return { ...(await actor(owner.url, token)), env };
}

/** Speaks the host's side of the API by hand, with no runtime. Its lease lapses unless `renew` is called. */
export async function manualHost(agent, lease = {}) {
  const body = {
    leaseId: newClientId(),
    mode: "host",
    machine: "a test",
    homeId: "home",
    starting: true,
    keepTurns: [],
    ...lease,
  };
  const renew = (changes = {}) => agent.call(api.holdLease, { body: { ...body, ...changes } });
  await renew();
  const host = await actor(agent.url, agent.token, body.leaseId);
  const approval = {
    kind: "approval",
    tool: "Bash",
    directory: "/srv/project",
    preview: { kind: "command", command: "npm run migrate", description: null },
    sessionRules: ["Bash(npm run migrate)"],
    offersReads: false,
  };
  return {
    ...host,
    renew,
    startTurn: async (room, clientId = newClientId()) =>
      (await host.call(api.startTurn, { params: { id: room.id }, body: { clientId } })).turn,
    endTurn: (turn, text, more = {}) =>
      host.call(api.endTurn, {
        params: { id: turn.id },
        body: { kind: "turn_complete", parts: [text], trail: [], ...more },
      }),
    openCard: (turn, more = {}) =>
      host.call(api.openCard, {
        body: {
          clientId: newClientId(),
          roomId: turn.room.id,
          turnId: turn.id,
          answerer: "owner",
          summary: "Run a command",
          details: approval,
          expiresInSeconds: 3600,
          ...more,
        },
      }),
  };
}
