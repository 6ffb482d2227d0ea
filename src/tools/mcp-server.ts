import { type CallToolResult, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { describeFailure, type Tool } from "./tool.ts";

export interface ToolServerOptions<Context> {
  name: string;
  version: string;
  instructions?: string;
  tools: readonly Tool<Context>[];
  /** Asked on every call and never for the list, so tools are listed even when this would fail. */
  context(): Context | Promise<Context>;
}

const PARENT_CHECK_MS = 1_000;

export function createToolServer<Context>(options: ToolServerOptions<Context>): McpServer {
  const { name, version, instructions, tools, context } = options;
  const server = new McpServer({ name, version }, { instructions });
  for (const tool of tools) {
    const { title, description, input: inputSchema, annotations } = tool;
    server.registerTool(tool.name, { title, description, inputSchema, annotations }, async (input, { mcpReq }) => {
      try {
        return asText(await tool.handler(input, await context(), { signal: mcpReq.signal }));
      } catch (error) {
        return { ...asText({ error: describeFailure(error) }), isError: true };
      }
    });
  }
  return server;
}

/** Serves on stdin and stdout, and resolves once the host has closed the pipe or died. */
export async function serveTools<Context>(options: ToolServerOptions<Context>): Promise<void> {
  const connection = serveStdio(() => createToolServer(options), {
    onerror: (error) => console.error(`${options.name}: ${error.message}`),
  });
  await hostGone();
  await connection.close();
  process.stdin.destroy();
}

/** The pipe alone does not tell: another child of a dead host can hold it open. */
export function hostGone(): Promise<void> {
  const parent = process.ppid;
  return new Promise((resolve) => {
    const check = setInterval(() => process.ppid !== parent && finish(), PARENT_CHECK_MS).unref();
    const finish = (): void => {
      clearInterval(check);
      resolve();
    };
    process.stdin.once("end", finish).once("close", finish);
  });
}

function asText(result: unknown): CallToolResult {
  return { content: [{ type: "text", text: typeof result === "string" ? result : JSON.stringify(result ?? null) }] };
}
