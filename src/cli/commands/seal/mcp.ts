import { type Command, Option } from "commander";
import { DETAILS, type Detail, settingsFromEnvironment } from "../../../seal/session/settings.ts";

export function defineMcp(command: Command): void {
  command
    .summary("Serve the tools to an MCP host, or set one up")
    .description("Run by an MCP host, serve Seal's tools over stdio. Run in a terminal, add them to a host.")
    .option("--serve", "serve even in a terminal")
    .addOption(
      new Option("--detail <detail>", "how much a search shows unless the call says (default: full)").choices(DETAILS),
    )
    .action(async ({ serve, detail }: { serve?: boolean; detail?: Detail }) => {
      if (process.stdin.isTTY && !serve) return (await import("./walkthrough.ts")).walkThroughSetup();
      await (await import("../../../seal/mcp/server.ts")).serveSeal(async () => ({
        ...(await settingsFromEnvironment()),
        detail,
      }));
    });
}
