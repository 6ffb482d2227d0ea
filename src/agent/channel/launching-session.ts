import { readFile } from "node:fs/promises";
import { execa } from "execa";

const CLAUDE = /(^|\/)claude(\/versions\/[^/]+)?$/;
const CHANNEL_FLAG = /^--(dangerously-load-development-)?channels(=|$)/;

/**
 * Claude Code starts every configured server in every session, and silently drops a channel's messages unless a flag
 * loaded it. The protocol does not tell which, so the parent's command line has to.
 */
export async function parentIgnoresChannels(): Promise<boolean> {
  return ignoresChannels(await commandOf(process.ppid).catch(() => []));
}

export function ignoresChannels([program = "", ...args]: string[]): boolean {
  return CLAUDE.test(program) && !args.some((word) => CHANNEL_FLAG.test(word));
}

async function commandOf(pid: number): Promise<string[]> {
  if (process.platform === "linux") return (await readFile(`/proc/${pid}/cmdline`, "utf8")).split("\0");
  const column = async (name: string): Promise<string> => (await execa`ps -ww -o ${name}= -p ${pid}`).stdout.trim();
  return [await column("comm"), ...(await column("args")).split(" ")];
}
