import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { readLine } from "../../src/desk/daemon/messages.ts";
import { deskPaths } from "../../src/desk/paths.ts";
import { flexXml, trade } from "../../src/desk/reporting/flex.fixture.ts";
import { deskMachine, machineWithGateway } from "./trader.ts";

const mode = (path) => statSync(path).mode & 0o777;

test("racing callers start one daemon on a private socket, and one that was killed is replaced", async () => {
  const { json, env, requests } = await machineWithGateway();
  const racers = await Promise.all(Array.from({ length: 4 }, () => json("status")));
  const [{ pid }] = racers;
  expect(racers).toMatchObject(Array(4).fill({ pid, state: "online" }));
  expect(requests.filter(([type]) => type === "71")).toHaveLength(1);
  const { socket, database } = deskPaths(env);
  expect([socket, database, dirname(socket)].map(mode)).toEqual([0o600, 0o600, 0o700]);

  process.kill(pid, "SIGKILL");
  expect((await json("account")).totals.net_liquidation).toBe(239_987);
});

test("a daemon of another version, or for another gateway, is noticed, and restart replaces it", async () => {
  const { canary, json, env } = deskMachine();
  const { pid, state } = await json("status");
  expect(state).toBe("offline");
  const ask = async (line) => {
    const socket = connect(deskPaths(env).socket);
    await once(socket, "connect");
    socket.write(`${line}\n`);
    return JSON.parse((await readLine(socket)) ?? "null");
  };
  const fromOlder = (method) => ask(JSON.stringify({ version: "0.0.1", method, input: {} }));
  expect(await fromOlder("account")).toMatchObject({ error: { code: "daemon_version_mismatch" } });
  expect(await fromOlder("status")).toMatchObject({
    result: { warning_details: [{ code: "daemon_version_mismatch" }] },
  });
  expect([await ask("not JSON"), await ask("x".repeat(70_000))]).toMatchObject([{ error: { code: "failed" } }, null]);
  expect(await json("account", { env: { CANARY_GATEWAY: "127.0.0.1:1" } })).toMatchObject({
    error: { code: "daemon_gateway_mismatch" },
  });
  expect(await canary("daemon")).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(`already running, as process ${pid}`),
  });
  expect(await json("restart")).toMatchObject({ state: "offline", pid: expect.toSatisfy((other) => other !== pid) });
});

test("an idle daemon exits and takes its socket with it", async () => {
  const { canary, serve } = deskMachine();
  await canary("config set idle-minutes 0.001");
  const daemon = await serve(["desk", "daemon"]);
  expect((await daemon.exited()).exitCode).toBe(0);
  expect(existsSync(daemon.ready.socket)).toBe(false);
});

test("a damaged database is named and left untouched, and the calendar still answers", async () => {
  const { canary, json, env } = deskMachine();
  const { database } = deskPaths(env);
  mkdirSync(dirname(database), { recursive: true });
  writeFileSync(database, "not a database, ".repeat(100));
  expect(await canary("status")).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(`${database} is damaged`),
  });
  expect(readFileSync(database, "utf8")).toBe("not a database, ".repeat(100));
  expect(await json("calendar --market us --date 2026-11-27 --days 3")).toMatchObject({
    is_open: true,
    session: { state: "early_close", close: "2026-11-27T13:00:00-05:00" },
    sessions: { length: 3 },
  });
});

test("the owner's commands keep credentials private, refuse bad values and import a statement", async () => {
  const { canary, json, env, home } = deskMachine();
  expect((await canary("config set flex_token", { input: "123456789012\r\n" })).stdout).toBe("flex_token is set.");
  expect(mode(deskPaths(env).config)).toBe(0o600);
  expect((await canary("config set client_id 0")).exitCode).toBe(2);
  expect(await json("config")).toMatchObject({ flex_token: "set", client_id: 15 });
  expect(await json("policy set rules.cash_floor.calm -10")).toEqual({ "rules.cash_floor.calm": -10 });
  writeFileSync(join(home, "flex.xml"), flexXml({ Trades: [trade("20260302", 10, 100)] }));
  expect(await json("reporting import flex.xml")).toMatchObject({ executions: 1, changed: 1 });
  expect(await json("reporting import nothing.xml")).toMatchObject({ error: { code: "file_not_found" } });
});

test("the demo follows CANARY_DEMO_BOOK as the file is edited, and names a fault in it", async () => {
  const { canary, json, home } = deskMachine({ CANARY_DEMO_BOOK: "book.json" });
  const write = (book) => writeFileSync(join(home, "book.json"), JSON.stringify(book));
  write({ cash: 1000, spots: { ABC: 50 }, positions: [{ symbol: "ABC", quantity: 10 }] });
  expect((await json("--demo account", { cwd: home })).totals.net_liquidation).toBe(1500);
  write({ cash: 1000, spots: {}, positions: [{ symbol: "ABC", quantity: 10 }] });
  expect((await canary("--demo account", { cwd: home, reject: false })).stderr).toContain("Give the price of ABC");
});
