import { readFile } from "node:fs/promises";
import { execa } from "execa";

const CLAUDE = /^(\S*\/)?claude( |$)/;
const CHANNEL_FLAG = / --(dangerously-load-development-)?channels[ =]/;

/**
 * Claude Code starts every configured server in every session, and silently drops a channel's messages unless a flag
 * loaded it. The protocol does not tell which, so the parent's command line has to.
 */
export async function parentIgnoresChannels(): Promise<boolean> {
  const { ppid } = process;
  const commandLine =
    process.platform === "linux"
      ? await readFile(`/proc/${ppid}/cmdline`, "utf8").catch(() => "")
      : (await execa({ reject: false })`ps -ww -o args= -p ${ppid}`).stdout;
  return ignoresChannels((commandLine ?? "").replaceAll("\0", " "));
}

export function ignoresChannels(commandLine: string): boolean {
  return CLAUDE.test(commandLine) && !CHANNEL_FLAG.test(commandLine);
}
