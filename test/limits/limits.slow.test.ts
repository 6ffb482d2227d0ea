import { once } from "node:events";
import { mkdirSync, truncateSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { api } from "../../src/client/index.ts";
import { MIB } from "../../src/local/input-limits.ts";
import { connectMirror, generateKeypair } from "../../src/seal/index.ts";
import { actor, testHub } from "../harness/hub.ts";
import { createMachine } from "../harness/machine.ts";
import { gitProject } from "../harness/project.ts";
import { note } from "../seal/mirrors.ts";

const CAPPED = { NODE_OPTIONS: "--max-old-space-size=192" };

const nested = (bytes) => "[".repeat(bytes / 2) + "]".repeat(bytes / 2);
const many = (count, item) => `[${`${item},`.repeat(count - 1)}${item}]`;

/** A body of unknown length that never ends. Nothing follows these bytes, so the refusal cannot cut off a write. */
function unfinished(bytes) {
  const body = new Readable({ read() {} });
  if (bytes > 0) body.push(" ".repeat(bytes));
  return body;
}

/** Gives the status and the body. */
async function send(url, method, body, headers = {}) {
  const call = request(url, { method, headers: { "Content-Type": "application/json", ...headers }, agent: false });
  if (typeof body === "string") call.end(body);
  else body.pipe(call);
  const [response] = await once(call, "response");
  call.on("error", () => {});
  const answer = `${response.statusCode} ${await text(response)}`;
  call.destroy();
  return answer;
}

/** Says how long the body is, and sends none of it. */
const announce = (url, method, bytes, headers) =>
  send(url, method, unfinished(0), { ...headers, "Content-Length": bytes, Expect: "100-continue" });

test("a hub with little memory refuses what is too large, too deep or too many, and goes on", async () => {
  const machine = createMachine(CAPPED);
  const before = await testHub("sqlite", { home: machine.canonHome, databaseUrl: join(machine.home, "hub.db") });
  const { token } = await before.person("olivia");
  await before.close();
  const { ready } = await machine.serve(["hub", "--port", "0", "--database-url", join(machine.home, "hub.db")]);
  const olivia = await actor(ready.url, token);
  const room = await olivia.createRoom([]);
  const headers = { Authorization: `Bearer ${token}` };
  const at = (path) => `${ready.url}/api/v1${path}`;
  const [messages, result] = [at(`/rooms/${room.id}/messages`), at("/tasks/task_1/result")];
  const upload = at(`/rooms/${room.id}/attachments?clientId=1&name=a`);

  expect(await announce(upload, "POST", 50 * MIB + 1, headers)).toMatch(/^413 .*50 MiB/);
  expect(await announce(result, "PUT", 16 * MIB + 1, headers)).toMatch(/^413 .*16 MiB/);
  for (const [url, method, body, refusal] of [
    [at("/sign-in"), "POST", unfinished(MIB + 1), /^413 .*1 MiB/],
    [result, "PUT", nested(16 * MIB), /^400 .*64 levels/],
    [result, "PUT", `{"steps":${many(5_000_000, "{}")}}`, /^400 .*100,000 values/],
    [at("/rooms"), "POST", `{"members":${many(99_000, "0")}}`, /^400 .*members/],
    [messages, "POST", JSON.stringify({ clientId: "1", text: "a".repeat(100_001) }), /^400 .*100,000 characters/],
    [messages, "POST", `{"clientId":"1","attachmentIds":${many(21, '"a"')}}`, /^400 .*attachmentIds.*20/],
  ])
    expect(await send(url, method, body, headers)).toMatch(refusal);
  expect(await send(messages, "GET", "", { ...headers, Cookie: "a".repeat(17_000) })).toMatch(/^431/);

  await olivia.say(room, "Still here");
  expect((await olivia.call(api.listMessages, { params: room })).items).toMatchObject([{ text: "Still here" }]);
});

test("so does a mirror", async () => {
  const { ready } = await createMachine(CAPPED).serve(["seal", "mirror", "--port", "0"]);
  const [one, batch] = [`${ready.url}/documents`, `${ready.url}/documents/batch`];
  const document = note(generateKeypair(), "Still here");

  expect(await announce(batch, "POST", 16 * MIB + 1)).toMatch(/^413 .*16 MiB/);
  for (const [url, body, refusal] of [
    [one, unfinished(2 * MIB + 1), /^413 .*2 MiB/],
    [one, JSON.stringify({ ...document, payload: { a: JSON.parse(nested(80)) } }), /^400 .*32/],
    [batch, nested(16 * MIB), /^400 .*64 levels/],
    [batch, `{"documents":${many(1_001, "{}")}}`, /^4\d\d .*1,?000/],
  ])
    expect(await send(url, "POST", body)).toMatch(refusal);
  expect(await send(`${ready.url}/resolve?q=${"a".repeat(1_001)}`, "GET", "")).toMatch(/^400 .*1,?000/);

  expect(await connectMirror(ready.url).publish(document)).toBe(true);
});

const HUGE = Symbol("two gigabytes, which take no room on disk");

test.each([
  ["seal verify in.json", "in.json", HUGE, "more than 16 MiB"],
  ["seal verify in.json", "in.json", () => "x\n".repeat(600_000), "500,000 lines"],
  ["seal verify in.json", "in.json", () => nested(16 * MIB), "deeper than 64 levels"],
  ["seal verify in.json", "in.json", () => many(2_000_000, "0"), "after 1,000 faults"],
  ["worker init", ".canon/config.json", HUGE, "config.json is larger than the limit of 1 MiB"],
  ["host", ".canon/agents.json", () => nested(MIB), "agents.json is nested deeper than 64 levels"],
  ["desk setup cursor", ".cursor/mcp.json", HUGE, "mcp.json is larger than the limit of 128 MiB"],
])("canon %s refuses its %s (%#)", async (words, file, content, refusal) => {
  const hub = await testHub();
  const { token } = await hub.person("olivia");
  const machine = createMachine({ ...CAPPED, CANON_HUB_URL: hub.url, CANON_API_TOKEN: token });
  const path = join(gitProject(machine.home), file);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content === HUGE ? "" : content());
  if (content === HUGE) truncateSync(path, 2048 * MIB);
  const { exitCode, stdout, stderr } = await machine.canon(words.split(" "));
  expect({ exitCode, said: stdout + stderr }).toEqual({ exitCode: 1, said: expect.stringContaining(refusal) });
});

test("too much text on stdin is refused", async () => {
  const { exitCode, stderr } = await createMachine(CAPPED).canon(["seal", "remember", "-"], {
    input: "a".repeat(2 * MIB),
  });
  expect({ exitCode, stderr }).toEqual({ exitCode: 1, stderr: expect.stringContaining("limit of 1 MiB") });
});
