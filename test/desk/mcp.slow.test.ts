import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { lockHolder } from "../../src/local/process-lock.ts";
import { canonScript } from "../harness/machine.ts";
import { descendantsOf, isRunning } from "../harness/processes.ts";
import { connect, deskMachine } from "./trader.ts";

const server = (...flags) => ({ command: process.execPath, args: [canonScript, "desk", "mcp", ...flags] });

test("with the gateway down it lists twenty tools without a daemon, and a failure sets isError", async () => {
  const machine = deskMachine();
  const mcp = await connect(machine, server());
  expect(await mcp.names()).toHaveLength(20);
  expect(await mcp.call("canary_calendar", { date: "2029-01-02" })).toMatchObject({
    isError: false,
    session: { state: "unknown" },
  });
  expect(existsSync(machine.canonHome)).toBe(false);
  expect(await mcp.call("canary_positions")).toMatchObject({ isError: true, error: { code: "gateway_unavailable" } });
  await machine.canary("stop");
  expect(await lockHolder(join(machine.canonHome, "desk/desk.sock.pid"))).toBeUndefined();
  expect(await mcp.call("canary_status")).toMatchObject({
    isError: false,
    state: "offline",
    data_quality: { macro_feeds: "0 of 8 current" },
  });
  expect(mcp.errors).toEqual([]);
});

test("setup writes a server that starts, and the monitor profile has exactly two tools", async () => {
  const machine = deskMachine();
  expect((await machine.json("setup cursor --profile monitor")).state).toBe("written");
  const { mcpServers } = JSON.parse(readFileSync(join(machine.home, ".cursor/mcp.json"), "utf8"));
  expect(await (await connect(machine, mcpServers["canary-monitor"])).names()).toEqual([
    "canary_brief",
    "canary_status",
  ]);
});

test("in the demo every tool has something to show and says that it is simulated, apart from the real desk", async () => {
  const machine = deskMachine({ CANARY_GATEWAY: "127.0.0.1:1" });
  const mcp = await connect(machine, server("--demo"));
  const inputs = { canary_technical: { symbols: ["AAPL"] }, canary_order_status: { id: "J1" } };
  const results = {};
  for (const name of await mcp.names()) {
    results[name.replace("canary_", "")] = await mcp.call(name, inputs[name]);
    expect(results[name.replace("canary_", "")], name).toMatchObject({ isError: false, simulated: true });
  }
  const { edge, macro, proposals, opportunities, strategies, orders_history } = results;
  for (const list of [
    edge.findings,
    macro.events,
    macro.publications,
    proposals.proposals,
    opportunities.opportunities,
    strategies.strategies,
    orders_history.orders,
  ]) {
    expect(list.length).toBeGreaterThan(0);
  }
  expect((await machine.canary("--demo")).stdout).toMatch(/^Simulated data[\s\S]+Proposals/);
  expect(existsSync(join(machine.canonHome, "desk"))).toBe(false);
});

test("it exits when its parent dies, even with its input held open", async () => {
  const { spawn, home } = deskMachine();
  const { command, args } = server();
  await spawn("mkfifo", ["input"]);
  const host = spawn("sh", ["-c", '"$@" <>input; true', "sh", command, ...args]);
  await writeFile(join(home, "input"), `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" })}\n`);
  await once(host.stdout, "data");
  const [child] = descendantsOf(host.pid);
  expect(isRunning(child)).toBe(true);
  host.kill("SIGKILL");
  await expect.poll(() => isRunning(child)).toBe(false);
});
