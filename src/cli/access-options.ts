import { type Command, Option } from "commander";
import { handle, phone } from "../protocol/values.ts";
import { parseWith } from "./parse-with.ts";
import { origin } from "./server-options.ts";

export interface AccessFlags {
  hub: string;
  owner?: string;
  phone?: string;
  json?: boolean;
}

/** The flags that `register` and `login` share. */
export function withAccessOptions(command: Command): Command {
  return command
    .addOption(
      new Option("--hub <url>", "the hub's address").env("CANON_HUB_URL").argParser(origin).makeOptionMandatory(),
    )
    .option("--owner <handle>", "who gets the card; not needed on a hub with one person", parseWith(handle))
    .option("--phone <number>", "or find them by the number on their profile", parseWith(phone))
    .option("--json", "print the result as JSON");
}

export function showCode(code: string): void {
  console.error(`A card is waiting in the app's Inbox. Approve it only if it shows this code:\n\n  ${code}\n`);
}
