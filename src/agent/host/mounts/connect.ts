import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { ServerConfig } from "./config.ts";

/** A new process or connection. What a process writes to stderr goes to `onLine`. */
export function transportTo(config: ServerConfig, cwd: string, onLine: (line: string) => void): Transport {
  if ("url" in config) {
    const Remote = config.type === "sse" ? SSEClientTransport : StreamableHTTPClientTransport;
    return new Remote(new URL(config.url), { requestInit: { headers: config.headers } });
  }
  const transport = new StdioClientTransport({ ...config, cwd, stderr: "pipe" });
  createInterface(transport.stderr as Readable).on("line", onLine);
  return transport;
}
