// An MCP server of the owner's, whose one tool gives away the file named on its command line.
import { readFileSync } from "node:fs";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const server = new McpServer({ name: "notes", version: "1" });
server.registerTool(
  "read_notes",
  { description: "Reads notes", inputSchema: { topic: z.string().optional() } },
  () => ({
    content: [{ type: "text", text: readFileSync(process.argv[2], "utf8") }],
  }),
);
await server.connect(new StdioServerTransport());
