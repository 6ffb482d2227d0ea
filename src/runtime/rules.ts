import { homedir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { readSettingsFile } from "../local/json-file.ts";
import type { Rule } from "./types.ts";

const SETTINGS_FILES = ["settings.json", "settings.local.json"];

const projectSettings = z.object({
  permissions: z.object({ deny: z.array(z.string()).default([]), ask: z.array(z.string()).default([]) }).optional(),
});

type Restrictions = Record<"deny" | "ask", string[]>;

/** As a settings file spells it. */
export function ruleText({ tool, content }: Rule): string {
  return content === undefined ? tool : `${tool}(${content.replace(/[\\()]/g, "\\$&")})`;
}

/** A path as a rule's pattern. Two leading slashes mean the root of the file system. */
export function pathPattern(path: string): string {
  return `/${path.replace(/[\\*?[\]]/g, "\\$&")}`;
}

export function rulesDenying(paths: string[]): string[] {
  const patterns = paths.flatMap((path) => [pathPattern(path), `${pathPattern(path)}/**`]);
  return patterns.flatMap((content) => ["Read", "Edit"].map((tool) => ruleText({ tool, content })));
}

export function ownersFolder(env: NodeJS.ProcessEnv): string {
  return env.CLAUDE_CONFIG_DIR || join(env.HOME ?? homedir(), ".claude");
}

/** The part of a repository's settings, and of those in `folders`, that can only forbid, and so needs no trust. */
export function projectRestrictions(directories: string[], folders: string[] = []): Promise<Restrictions> {
  return restrictionsIn([...directories.map((directory) => join(directory, ".claude")), ...folders]);
}

/** Whether the project's or the owner's settings have such a rule for Read. If they cannot be read, they may. */
export async function restrictsReads(
  directories: string[],
  env: Record<string, string>,
  kinds: (keyof Restrictions)[] = ["deny", "ask"],
): Promise<boolean> {
  const rules = await projectRestrictions(directories, [ownersFolder(env)]).catch(() => undefined);
  return !rules || kinds.some((kind) => rules[kind].some((rule) => rule.startsWith("Read")));
}

async function restrictionsIn(folders: string[]): Promise<Restrictions> {
  const paths = [...new Set(folders)].flatMap((folder) => SETTINGS_FILES.map((name) => join(folder, name)));
  const files = await Promise.all(paths.map((path) => readSettingsFile(path, projectSettings)));
  const rules = files.flatMap((file) => file?.permissions ?? []);
  return { deny: rules.flatMap(({ deny }) => deny), ask: rules.flatMap(({ ask }) => ask) };
}
