import { join } from "node:path";
import { z } from "zod";
import { readJsonFile } from "../local/json-file.ts";
import type { Rule } from "./types.ts";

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

/** The part of a repository's settings that can only forbid, and so needs no trust. */
export function projectRestrictions(cwd: string): Promise<Restrictions> {
  return restrictionsIn(join(cwd, ".claude"));
}

/** Whether the project's or the owner's settings keep Read from any file. If they cannot be read, they may. */
export async function restrictsReads(cwd: string, env: Record<string, string>): Promise<boolean> {
  const folders = [join(cwd, ".claude"), env.CLAUDE_CONFIG_DIR || join(env.HOME ?? "", ".claude")];
  const found = await Promise.all(folders.map(restrictionsIn)).catch(() => undefined);
  return found?.some(({ deny, ask }) => [...deny, ...ask].some((rule) => rule.startsWith("Read"))) ?? true;
}

async function restrictionsIn(folder: string): Promise<Restrictions> {
  const names = ["settings.json", "settings.local.json"];
  const files = await Promise.all(names.map((name) => readJsonFile(join(folder, name), projectSettings)));
  const rules = files.flatMap((file) => file?.permissions ?? []);
  return { deny: rules.flatMap(({ deny }) => deny), ask: rules.flatMap(({ ask }) => ask) };
}
