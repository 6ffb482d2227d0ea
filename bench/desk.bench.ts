import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { build } from "esbuild";
import { programOptions } from "../scripts/bundle-programs.js";
import { connect, machineWithGateway } from "../test/desk/trader.ts";
import { canonScript } from "../test/harness/machine.ts";
import { type Figure, median } from "./figures.ts";

const STARTS = 41;
/** Long enough for one turn of the daemon's own upkeep. */
const IDLE_MS = 35_000;

const OPENING = [
  {
    id: 1,
    method: "initialize",
    params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "bench", version: "1" } },
  },
  { method: "notifications/initialized" },
  { id: 2, method: "tools/list" },
];

export async function measure(): Promise<Figure[]> {
  const machine = await machineWithGateway();
  await build({
    ...programOptions(),
    entryPoints: { "one-tool": "bench/desk-one-tool.ts" },
    outdir: machine.home,
    outExtension: { ".js": ".mjs" },
    splitting: false,
  });
  const [ours, baseline] = [[], []];
  for (let start = 0; start < STARTS; start++) {
    ours.push(await msToToolList(machine, [canonScript, "desk", "mcp"], 20));
    baseline.push(await msToToolList(machine, [join(machine.home, "one-tool.mjs")], 1));
  }
  const [real, demo] = await Promise.all([idleMegabytes(machine, []), idleMegabytes(machine, ["--demo"])]);
  return [
    {
      what: "start to tools/list, over a bundled one-tool server",
      value: median(ours) / median(baseline),
      unit: "×",
      atMost: 1.5,
      beside: `${median(ours).toFixed(0)} ms and ${median(baseline).toFixed(0)} ms, medians of ${STARTS} alternating starts`,
    },
    {
      what: "the idle daemon, after every tool has run",
      value: real,
      unit: " MB",
      atMost: 120,
      beside: "resident; connected to the simulator, public sources off",
    },
    {
      what: "the idle demo daemon",
      value: demo,
      unit: " MB",
      atMost: 120,
      beside: "resident; with the simulator inside it, every feed and a year of statements",
    },
  ];
}

async function msToToolList({ spawn }, args, expectedTools) {
  const start = performance.now();
  const server = spawn(process.execPath, args);
  server.stdin.write(OPENING.map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`).join(""));
  for await (const line of createInterface(server.stdout)) {
    if (JSON.parse(line).result?.tools?.length !== expectedTools) continue;
    const elapsed = performance.now() - start;
    server.kill();
    await server;
    return elapsed;
  }
  throw new Error("The server listed no tools.");
}

async function idleMegabytes(machine, flags) {
  const mcp = await connect(machine, { command: process.execPath, args: [canonScript, "desk", "mcp", ...flags] });
  const inputs = { canary_technical: { symbols: ["AAPL", "MSFT", "NVDA"] }, canary_order_status: { id: "J1" } };
  for (const name of await mcp.names()) await mcp.call(name, inputs[name]);
  const { pid, state } = await mcp.call("canary_status");
  if (state !== "online") throw new Error("The daemon did not connect.");
  await setTimeout(IDLE_MS);
  const { stdout } = await machine.spawn("ps", ["-o", "rss=", "-p", String(pid)], { reject: true });
  return (Number(stdout) * 1024) / 1e6;
}
