import { z } from "zod";
import { readSettingsFile } from "../../../local/json-file.ts";
import { canonScript } from "../../../local/package.ts";
import { UsageError } from "../../../local/usage-error.ts";
import { VERB_SERVER } from "../../verbs/verb.ts";
import type { HostOptions } from "../options.ts";

export const DESK_SERVER = "canary";

export type ServerConfig =
  | { command: string; args: string[]; env: Record<string, string> }
  | { type: "http" | "sse"; url: string; headers: Record<string, string> };

/** The servers that `--desk` and `--mcp-config` name. The desk gets no `tag`, since its daemon is not the host's to end. */
export async function serversToMount(
  { desk, mcpConfigs, home, env }: HostOptions,
  tag: Record<string, string>,
): Promise<Map<string, ServerConfig>> {
  // The model's account is no business of a tool's.
  const inherited = Object.fromEntries(Object.entries(env).filter(([name]) => !/^(ANTHROPIC|CLAUDE)_/.test(name)));
  const servers = new Map<string, ServerConfig>();
  if (desk) {
    const args = [canonScript, "desk", "mcp", "--profile", desk.profile, ...(desk.simulated ? ["--demo"] : [])];
    servers.set(DESK_SERVER, { command: process.execPath, args, env: { ...inherited, ...desk.env, CANON_HOME: home } });
  }
  for (const path of mcpConfigs) {
    const file = await readSettingsFile(path, configFile(env));
    if (!file) throw new UsageError(`${path} is missing or empty. Give --mcp-config a file with mcpServers in it.`);
    for (const [name, server] of Object.entries(file.mcpServers)) {
      if (name === VERB_SERVER || servers.has(name))
        throw new UsageError(`The name ${name} in ${path} is taken. Choose another.`);
      servers.set(name, "url" in server ? server : { ...server, env: { ...inherited, ...server.env, ...tag } });
    }
  }
  return servers;
}

/** Claude Code's `.mcp.json`, with its `${NAME}` and `${NAME:-default}`. */
function configFile(env: Record<string, string>): z.ZodType<{ mcpServers: Record<string, ServerConfig> }> {
  const expanded = z.string().transform((text, context) =>
    text.replace(/\$\{(\w+)(?::-([^}]*))?\}/g, (_, name: string, otherwise?: string) => {
      const value = env[name] || (otherwise ?? env[name]);
      if (value === undefined) context.addIssue(`${name} is not set, or is one of Canon's own secrets`);
      return value ?? "";
    }),
  );
  const named = z.record(z.string(), expanded).default({});
  const server = z.discriminatedUnion("type", [
    z.object({
      type: z.literal("stdio").optional(),
      command: expanded.pipe(z.string().trim().min(1, "The command is empty")),
      args: z.array(expanded).default([]),
      env: named,
    }),
    z.object({ type: z.enum(["http", "sse"]), url: expanded.pipe(z.url({ protocol: /^https?$/ })), headers: named }),
  ]);
  const name = z.string().regex(/^[\w-]{1,60}$/, "A server's name is up to 60 letters, digits, dashes or underscores");
  return z.object({ mcpServers: z.record(name, server) });
}
