import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { stopDaemon } from "../../src/desk/daemon/lifecycle.ts";
import { deskPaths } from "../../src/desk/paths.ts";
import { startGateway } from "../../src/sim/desk/gateway.ts";
import { createWorld } from "../../src/sim/desk/world.ts";
import { cleanUp } from "../harness/clean-up.ts";
import { createMachine } from "../harness/machine.ts";

/** A machine with the `canary` command. Its daemons are stopped when the test ends. */
export function deskMachine(env = {}) {
  const machine = createMachine(env);
  const canary = (words, options) =>
    machine.canon(["desk", ...(Array.isArray(words) ? words : words.split(" "))], options);
  cleanUp(async () => {
    for (const isDemo of [false, true]) await stopDaemon(deskPaths(machine.env, isDemo));
  });
  return {
    ...machine,
    canary,
    json: async (words, options) => JSON.parse((await canary(`${words} --json`, options)).stdout),
  };
}

/** The same, with the simulator as its gateway. */
export async function machineWithGateway() {
  const requests = [];
  const world = createWorld(new Date());
  const gateway = await startGateway({ world, onRequest: (fields) => requests.push(fields) });
  cleanUp(gateway.close);
  return { ...deskMachine({ CANARY_GATEWAY: `127.0.0.1:${gateway.port}` }), world, requests };
}

/** A real MCP client on a server that it starts. `errors` gathers whatever on stdout was not JSON-RPC. */
export async function connect({ env, home }, { command, args }) {
  const client = new Client({ name: "test", version: "1" });
  const errors = [];
  client.onerror = (error) => errors.push(error);
  await client.connect(new StdioClientTransport({ command, args, env, cwd: home }));
  cleanUp(() => client.close());
  return {
    errors,
    names: async () => (await client.listTools()).tools.map(({ name }) => name),
    async call(name, input = {}) {
      const { content, isError = false } = await client.callTool({ name, arguments: input });
      return { isError, ...JSON.parse(content[0].text) };
    },
  };
}
