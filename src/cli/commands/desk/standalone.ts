import { Command } from "commander";
import { define } from "../desk.ts";

/** Set by scripts/bundle-desk.js, whose entry point this is: the desk without the rest of Canon. */
declare const BUNDLED_PLATFORMS: string[];

try {
  const platform = `${process.platform}-${process.arch}`;
  if (!BUNDLED_PLATFORMS.includes(platform)) {
    throw new Error(`This bundle runs on ${BUNDLED_PLATFORMS.join(", ")}, and this machine is ${platform}.`);
  }
  const program = new Command("canon").enablePositionalOptions();
  define(program.command("desk"));
  await program.parseAsync(process.argv.slice(2), { from: "user" });
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
