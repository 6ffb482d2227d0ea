import { createReadStream, existsSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { execa } from "execa";
import writeFileAtomic from "write-file-atomic";
import { shellQuote } from "../../local/command-hint.ts";
import { privateDirectory } from "../../local/home.ts";
import { MIB, readUpTo } from "../../local/input-limits.ts";
import { launchd } from "./launchd.ts";
import type { Service, ServiceManager } from "./service.ts";
import { systemd } from "./systemd.ts";
import { withVariables } from "./variables.ts";

export const MANAGERS = { systemd, launchd };

/** Writes the variables and the definition. Gives the definition's path. */
export async function writeService(
  manager: ServiceManager,
  service: Service,
  variables: Map<string, string>,
): Promise<string> {
  const { variablesFile } = service;
  const earlier = existsSync(variablesFile)
    ? await readUpTo(MIB, createReadStream(variablesFile), variablesFile)
    : undefined;
  const file = withVariables(new TextDecoder().decode(earlier), variables);
  privateDirectory(service.folder);
  await writeFileAtomic(variablesFile, file, { mode: 0o600 });
  const path = manager.path(service, process.env);
  await mkdir(dirname(path), { recursive: true });
  await writeFileAtomic(path, manager.definition(service), { mode: 0o644 });
  return path;
}

/** Stops the service and removes its definition. Its variables and data stay. Says whether there was one. */
export async function removeService(manager: ServiceManager, service: Service): Promise<boolean> {
  const path = manager.path(service, process.env);
  if (!existsSync(path)) return false;
  await runInOrder(manager.stopCommands(service), ["rm", path]);
  await rm(path);
  return true;
}

/** They run in this terminal, since they may ask for a password. A failure lists what is left to do. */
export async function runInOrder(commands: string[][], ...thenByHand: string[][]): Promise<void> {
  for (const [index, [program = "", ...args]] of commands.entries()) {
    const { failed, code } = await execa(program, args, {
      stdio: ["inherit", process.stderr, "inherit"],
      reject: false,
    });
    if (!failed) continue;
    const cause = code === "ENOENT" ? `${program} is not installed here.` : `${program} failed.`;
    throw new Error(`${cause} These are left to run:\n${asTyped([...commands.slice(index), ...thenByHand])}`);
  }
}

export function asTyped(commands: string[][]): string {
  return commands.map((words) => `  ${words.map(shellQuote).join(" ")}`).join("\n");
}
