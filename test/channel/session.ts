import { join } from "node:path";
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { cleanUp } from "../harness/clean-up.ts";
import { registerAgent, testHub } from "../harness/hub.ts";
import { checkout, createMachine } from "../harness/machine.ts";

export const channelServer = join(checkout, "bin/canon-channel-server.js");

/** A hub, its admin `olivia`, her agent, and a room for the two. */
export async function channelWorld(env = {}) {
  const hub = await testHub();
  const owner = await hub.person("olivia");
  const agent = await registerAgent(owner);
  const room = await owner.createRoom([agent]);
  const events = await owner.listen();
  return {
    ...{ hub, owner, agent, room, events },
    machine: createMachine({ ...agent.env, ...env }),
    nextCard: () => events.next("card.updated", ({ state, roomId }) => state === "open" && roomId),
    closing: (card) => events.next("card.updated", ({ id, state }) => id === card.id && state !== "open"),
    replyTo: (message) => events.next("message.created", ({ replyTo }) => replyTo?.id === message.id),
  };
}

/** Stands where Claude Code would: an MCP client that speaks the documented channel notifications. */
export async function openSession(machine, { flags = ["--bridge-port", "0"], env = {}, untilOnline = true } = {}) {
  const [messages, verdicts, logs] = [mailbox(), mailbox(), mailbox()];
  const client = new Client({ name: "a test", version: "1" });
  client.fallbackNotificationHandler = async ({ method, params }) => {
    if (method === "notifications/claude/channel") messages.put(params);
    if (method === "notifications/claude/channel/permission") verdicts.put(params);
  };
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [channelServer, ...flags],
    env: { ...machine.env, ...env },
    cwd: machine.home,
    stderr: "pipe",
  });
  createInterface(transport.stderr).on("line", logs.put);
  await client.connect(transport);
  cleanUp(() => client.close());
  const bridgeLine = await logs.take();
  if (untilOnline) await logs.take();
  return {
    ...{ client, messages, verdicts, bridgeLine, pid: transport.pid },
    reply: (input) => client.callTool({ name: "reply", arguments: input }),
    prompt: (request_id, tool_name, input) =>
      client.notification({
        method: "notifications/claude/channel/permission_request",
        params: {
          request_id,
          tool_name,
          description: "Run shell command",
          input_preview: typeof input === "string" ? input : JSON.stringify(input),
        },
      }),
  };
}

function mailbox() {
  const items = [];
  const takers = [];
  return {
    items,
    put: (item) => (takers.length > 0 ? takers.shift()(item) : items.push(item)),
    take: () => (items.length > 0 ? Promise.resolve(items.shift()) : new Promise((resolve) => takers.push(resolve))),
  };
}
