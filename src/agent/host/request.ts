import type { SlashCommand } from "../../protocol/agents.ts";
import { TurnProblem } from "./notices.ts";

export type Request = { kind: "words" | "plan"; text: string } | { kind: "command"; name: string; text: string };

/** What a message asks for. A leading slash counts only before a command that the host offers: `/etc/hosts` is words. */
export function readRequest(
  text: string,
  { handle, commands, fromOwner }: { handle: string; commands: SlashCommand[]; fromOwner: boolean },
): Request {
  const [, mention, typed = "", rest = ""] = /^\s*(?:@(\S+?)[,:]?\s+)?\/(\S+)\s*(.*)$/s.exec(text) ?? [];
  const name = commands.find((command) => command.name.toLowerCase() === typed.toLowerCase())?.name;
  if (!name || (mention && mention.toLowerCase() !== handle)) return { kind: "words", text };
  if (!fromOwner) throw new TurnProblem(`Only the owner of @${handle} can run /${name}.`);
  if (name !== "plan") return { kind: "command", name, text: `/${name} ${rest}`.trim() };
  if (!rest.trim()) throw new TurnProblem("Say what to plan, as in: /plan add a dark theme");
  return { kind: "plan", text: rest };
}
