import type { Command } from "commander";
import { lazySession } from "../../seal/session/session.ts";
import { settingsFromEnvironment } from "../../seal/session/settings.ts";
import { defineHeartbeat } from "./seal/heartbeat.ts";
import { defineMcp } from "./seal/mcp.ts";
import { defineMirror } from "./seal/mirror.ts";
import { defineToolCommands } from "./seal/tool-commands.ts";
import { defineTransfer } from "./seal/transfer.ts";

const WHERE = `
Documents go to the mirror in CANON_SEAL_MIRROR, or else to the hub that you are
signed in to, or else to a private store in the Canon home.`;

export function define(command: Command): void {
  const session = lazySession(settingsFromEnvironment);
  command.enablePositionalOptions().addHelpText("after", WHERE).hook("postAction", session.close);
  defineToolCommands(command.commandsGroup("Search and publish:"), session.get);
  defineTransfer(command.commandsGroup("Check and move documents:"), session.get);
  command.commandsGroup("Serve:");
  defineMcp(command.command("mcp"));
  defineMirror(command.command("mirror"));
  defineHeartbeat(command.command("heartbeat"), session.get);
}
