import { existsSync } from "node:fs";
import { mkdir, readdir, readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { shellQuote } from "../local/command-hint.ts";
import { backUp, canonServer } from "../local/mcp-hosts.ts";
import { packageRoot } from "../local/package.ts";

const PLUGIN_SKILLS = join(packageRoot, "plugin/canon/skills");
const PLUGIN_LAUNCHER = /sh "\$\{CLAUDE_PLUGIN_ROOT\}\/scripts\/launch\.sh"/g;

export interface InstalledSkill {
  name: string;
  path: string;
  changed: boolean;
  backup?: string;
}

/** Copies the plugin's skills into Claude Code's own folder, as `/canon-NAME`, each calling this very Canon. */
export async function installSkills(env: NodeJS.ProcessEnv = process.env): Promise<InstalledSkill[]> {
  const folder = join(env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude"), "skills");
  const { command, args = [] } = canonServer([], env);
  const canon = [command, ...args].map(shellQuote).join(" ");
  const install = async (source: string): Promise<InstalledSkill> => {
    const name = `canon-${source}`;
    const path = join(folder, name, "SKILL.md");
    const original = await readFile(join(PLUGIN_SKILLS, source, "SKILL.md"), "utf8");
    const text = original.replaceAll("/canon:", "/canon-").replace(PLUGIN_LAUNCHER, () => canon);
    const before = existsSync(path) ? await readFile(path) : undefined;
    if (before?.toString() === text) return { name, path, changed: false };
    const backup = before && (await backUp(path, before));
    await mkdir(dirname(path), { recursive: true });
    await writeFileAtomic(path, text);
    return { name, path, changed: true, backup };
  };
  const entries = await readdir(PLUGIN_SKILLS, { withFileTypes: true });
  return Promise.all(entries.filter((entry) => entry.isDirectory()).map(({ name }) => install(name)));
}
