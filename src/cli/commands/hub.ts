import type { Command } from "commander";
import { hasPeople } from "../../hub/accounts/directory.ts";
import { besideTheDatabase, signInLinkFor, tokenFor } from "../../hub/operator.ts";
import { startHub } from "../../hub/start-hub.ts";
import { canonHome } from "../../local/home.ts";
import { createLog } from "../../local/log.ts";
import { handle } from "../../protocol/values.ts";
import { linkHint } from "../link-hint.ts";
import { parseWith } from "../parse-with.ts";
import { linkWithQrCode } from "../qr-code.ts";
import { databaseOption, HUB_PORT, origin, type ServerFlags, withServerOptions } from "../server-options.ts";
import { untilStopped } from "../until-stopped.ts";

export function define(command: Command): void {
  withServerOptions(command.enablePositionalOptions(), HUB_PORT).action(serve);

  besideCommand(command, "token", "Print a new API token for a person, who is created if need be").action(
    async (person: string, _, self: Command) => {
      const { databaseUrl, json } = flagsOf(self);
      const token = await besideTheDatabase({ home: canonHome(), databaseUrl }, (store) => tokenFor(store, person));
      console.log(json ? JSON.stringify({ handle: person, token }) : token);
    },
  );

  besideCommand(command, "link", "Print a one-time sign-in link for a person, who is created if need be")
    .option("--public-url <url>", "the hub's address (default: where it last ran)", origin)
    .action(async (person: string, _, self: Command) => {
      const { databaseUrl, publicUrl, json } = flagsOf(self);
      const { url, expiresAt } = await besideTheDatabase({ home: canonHome(), databaseUrl }, (store) => {
        return signInLinkFor(store, person, publicUrl);
      });
      if (json) console.log(JSON.stringify({ url, signInUrl: url, expiresAt }));
      else if (process.stdout.isTTY)
        console.log(`Sign in as @${person}. It works once, within an hour:\n\n${await linkWithQrCode(url)}`);
      else console.log(url);
    });
}

async function serve(flags: ServerFlags): Promise<void> {
  const stopped = untilStopped();
  const { hub, url, close } = await startHub({ ...flags, home: canonHome(), log: createLog("hub") });
  console.log(flags.json ? JSON.stringify({ url }) : `The hub is at ${hub.publicUrl}`);
  if (!(await hasPeople(hub.db))) {
    console.error(`It has no people yet. Create its admin, under any handle you like:\n  ${linkHint("admin", flags)}`);
  }
  await stopped;
  await close();
}

function besideCommand(parent: Command, name: string, description: string): Command {
  return parent
    .command(name)
    .description(description)
    .argument("<handle>", "the first person on a hub is its admin", parseWith(handle))
    .addOption(databaseOption())
    .option("--json", "print JSON");
}

/** A flag may stand before the subcommand or after it. */
function flagsOf(command: Command): Partial<ServerFlags> {
  return { ...command.parent?.opts(), ...command.opts() };
}
