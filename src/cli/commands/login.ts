import type { Command } from "commander";
import { logIn } from "../../setup/register.ts";
import { type AccessFlags, showCode, withAccessOptions } from "../access-options.ts";

export function define(command: Command): void {
  withAccessOptions(command).action(async (flags: AccessFlags) => {
    const person = await logIn({ ...flags, onCode: showCode });
    console.log(flags.json ? JSON.stringify(person) : `This machine is signed in as @${person.handle}.`);
  });
}
