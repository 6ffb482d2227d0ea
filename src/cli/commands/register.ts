import type { Command } from "commander";
import { commandHint, shellQuote } from "../../local/command-hint.ts";
import { handle, label } from "../../protocol/values.ts";
import { registerAgent } from "../../setup/register.ts";
import { type AccessFlags, showCode, withAccessOptions } from "../access-options.ts";
import { parseWith } from "../parse-with.ts";

export function define(command: Command): void {
  withAccessOptions(command)
    .requiredOption("--name <name>", "the agent's name", parseWith(label(80)))
    .option("--description <text>", "what it is for")
    .option("--handle <handle>", "what people type after @ (default: from the name)", parseWith(handle))
    .option("--profile <name>", "its name on this machine (default: the handle)", parseWith(label(80)))
    .action(async (flags: AccessFlags & { name: string }) => {
      const agent = await registerAgent({ ...flags, onCode: showCode });
      const start = `CANON_AGENT=${shellQuote(agent.profile)} ${commandHint("host")}`;
      console.log(
        flags.json ? JSON.stringify(agent) : `Registered @${agent.handle}. Start it in a project with:\n  ${start}`,
      );
    });
}
