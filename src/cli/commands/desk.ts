import type { Command } from "commander";
import { DESK_TOOLS, TOOL_PREFIX } from "../../desk/tools/registry.ts";
import { defineToolCommand } from "../../tools/commands.ts";
import { commandName } from "../../tools/parameters.ts";
import { clientFor } from "./desk/client.ts";
import { defineLifecycle } from "./desk/lifecycle.ts";
import { defineOwnerCommands } from "./desk/owner.ts";

const DEMO = ["--demo", "use a simulated account and market"] as const;

export function define(desk: Command): void {
  desk.description("Read-only Interactive Brokers tools. `canary` is short for `canon desk`.").option(...DEMO);
  desk.commandsGroup("Read (each is also an MCP tool):");
  for (const tool of DESK_TOOLS) {
    const command = desk.command(commandName(tool.name, TOOL_PREFIX)).summary(tool.title);
    // Working out a tool's flags takes time, which `canary mcp` must not spend twenty times over.
    desk.hook("preSubcommand", (_, chosen) => {
      if (chosen === command) defineToolCommand(command, tool, { context: clientFor, present: forPeople });
    });
  }
  defineOwnerCommands(desk.commandsGroup("Change (only here, never over MCP):"));
  defineLifecycle(desk.commandsGroup("Run:"));
  for (const command of desk.commands.flatMap((child) => [child, ...child.commands])) command.option(...DEMO);

  desk
    .helpCommand(false)
    .allowExcessArguments()
    .action(async () => {
      if (desk.args[0]) desk.error(`error: unknown command '${desk.args[0]}'`);
      if (!desk.opts().demo) desk.help();
      console.log(await forPeople({ name: "canary_brief" }, await clientFor(desk).call("brief", {})));
      console.log("\nEvery command takes --demo. Try `canary --demo rules`, `canary --demo edge` or `canary --help`.");
    });
}

async function forPeople({ name }: { name: string }, result: unknown): Promise<string> {
  return (await import("./desk/present.ts")).present(name.slice(TOOL_PREFIX.length), result);
}
