import type { Command } from "commander";
import { DeskClient } from "../../../desk/daemon/client.ts";

export function clientFor(command: Command): DeskClient {
  return new DeskClient(process.env, command.optsWithGlobals<{ demo?: boolean }>().demo);
}

/** Prints a result as JSON or for people, and says so when it is the demo's. */
export function report(command: Command, result: object, forPeople: string): void {
  const client = clientFor(command);
  if (command.optsWithGlobals<{ json?: boolean }>().json) console.log(JSON.stringify(client.labelled(result), null, 2));
  else console.log(client.isDemo ? `In the simulated demo:\n${forPeople}` : forPeople);
}
