import type { McpServer } from "@modelcontextprotocol/server";
import { canonHome } from "../../local/home.ts";
import { version } from "../../local/package.ts";
import { createToolServer, serveTools } from "../../tools/mcp-server.ts";
import { lazySession } from "../session/session.ts";
import { type SealSettings, settingsFromEnvironment } from "../session/settings.ts";
import { SEAL_INSTRUCTIONS, sealTools } from "./tools.ts";

const SERVER = { name: "seal", version, instructions: SEAL_INSTRUCTIONS, tools: sealTools };

/** An MCP server with Seal's tools, to connect to any transport. Given no settings, it reads the environment. */
export function createCanonServer(settings?: Partial<SealSettings>): McpServer {
  const session = lazySession(async () =>
    settings ? { ...settings, home: settings.home ?? canonHome() } : settingsFromEnvironment(),
  );
  const server = createToolServer({ ...SERVER, context: session.get });
  server.server.onclose = () => void session.close();
  return server;
}

/** Serves on stdin and stdout until the host goes. */
export async function serveSeal(settings: () => Promise<SealSettings>): Promise<void> {
  const session = lazySession(settings);
  await serveTools({ ...SERVER, context: session.get }).finally(session.close);
}
