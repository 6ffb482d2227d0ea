import { canonServer, type McpServers } from "../local/mcp-hosts.ts";

/** What a person calls each server, and its name and arguments in a host's settings. */
const SERVERS = {
  seal: { name: "seal", args: ["seal", "mcp", "--detail=brief"] },
  desk: { name: "canary", args: ["desk", "mcp"] },
  monitor: { name: "canary-monitor", args: ["desk", "mcp", "--profile", "monitor"] },
  channel: { name: "canon-channel", args: ["channel"] },
};

export type ServerChoice = keyof typeof SERVERS;
export const SERVER_CHOICES = Object.keys(SERVERS) as ServerChoice[];

export function serverChoice(typed: string): ServerChoice | undefined {
  return SERVER_CHOICES.find((choice) => [choice, SERVERS[choice].name].includes(typed.toLowerCase()));
}

/** A channel is pinned to the profile in `CANON_AGENT`. A key is never written into a host's settings. */
export function chosenServers(choices: ServerChoice[], env: NodeJS.ProcessEnv = process.env): McpServers {
  const entries = choices.map((choice) => {
    const server = canonServer(SERVERS[choice].args, env);
    const pinned = choice === "channel" && env.CANON_AGENT && { env: { ...server.env, CANON_AGENT: env.CANON_AGENT } };
    return [SERVERS[choice].name, { ...server, ...pinned }];
  });
  return Object.fromEntries(entries);
}
