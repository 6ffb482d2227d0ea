import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { version } from "../../../local/package.ts";
import type { Rule } from "../../../runtime/types.ts";
import type { AgentLink } from "../../link.ts";
import { ownersLastMessage } from "../../owners-room.ts";
import type { HostOptions } from "../options.ts";
import { DESK_SERVER, type ServerConfig } from "./config.ts";
import { Mount } from "./mount.ts";

/** The host, not each session, runs these servers: one process serves every room, and the host sees it fail. */
export class Mounts {
  /** The desk cannot change anything, and an owner who is asleep cannot approve a wakeup's reads. */
  readonly ownersRules: Rule[];
  readonly #link: AgentLink;
  readonly #options: HostOptions;
  #mounts: Mount[] = [];
  /** Until the owner has written somewhere, there is no room to tell them in. */
  readonly #untold = new Map<string, string>();

  constructor(link: AgentLink, options: HostOptions) {
    this.#link = link;
    this.#options = options;
    this.ownersRules = options.desk ? [{ tool: `mcp__${DESK_SERVER}` }] : [];
  }

  start(servers: Map<string, ServerConfig>): void {
    const { cwd, log } = this.#options;
    this.#mounts = [...servers].map(([name, config]) => {
      const alert = (text: string): void => {
        this.#untold.set(name, text);
        void this.tellOwner();
      };
      return new Mount({ name, config, cwd, log, alert });
    });
  }

  /** Waits for servers that are starting. A session that was opened under another revision has the wrong tools. */
  async revision(signal: AbortSignal): Promise<number> {
    await Promise.all(this.#mounts.map((mount) => mount.settled(signal)));
    return this.#mounts.reduce((sum, { revision }) => sum + revision, 0);
  }

  /** For one session: an in-process server for each mount, which passes calls on to it. */
  forSession(): Record<string, { type: "sdk"; name: string; instance: McpServer }> {
    return Object.fromEntries(
      this.#mounts.map((mount) => [mount.name, { type: "sdk", name: mount.name, instance: proxyFor(mount) }]),
    );
  }

  /** Never rejects. What cannot be told now waits for the next call. */
  async tellOwner(): Promise<void> {
    if (this.#untold.size === 0) return;
    try {
      const message = await ownersLastMessage(this.#link);
      if (!message) return;
      const texts = [...this.#untold.values()];
      this.#untold.clear();
      for (const text of texts) await this.#link.notify(message, text);
    } catch (err) {
      this.#options.log.warn({ err }, "The owner could not be told of an MCP server's state");
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.#mounts.map((mount) => mount.close()));
  }
}

function proxyFor(mount: Mount): McpServer {
  const proxy = new McpServer(
    { name: mount.name, version },
    { capabilities: { tools: {} }, instructions: mount.instructions },
  );
  proxy.server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: mount.tools }));
  proxy.server.setRequestHandler(CallToolRequestSchema, ({ params }, { signal }) =>
    mount.call({ name: params.name, arguments: params.arguments }, signal),
  );
  return proxy;
}
