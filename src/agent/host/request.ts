import type { SlashCommand } from "../../protocol/agents.ts";
import type { Message } from "../../protocol/messages.ts";
import type { AgentAccount } from "../link.ts";
import { TurnProblem } from "./notices.ts";

export type Request =
  { kind: "words" | "plan" | "report"; text: string } | { kind: "command"; name: string; text: string };

/** What a message asks for. A leading slash counts only before a command that the host offers: `/etc/hosts` is words. */
export function requestIn(
  { text, wakeup, author }: Message,
  { handle, owner }: AgentAccount,
  commands: SlashCommand[],
): Request {
  const fromOwner = author.id === owner.id;
  // The model can set a wakeup, and must not reach the owner's commands that way.
  if (wakeup) return { kind: wakeup.job && fromOwner ? "report" : "words", text };
  const [, mention, typed = "", rest = ""] = /^\s*(?:@(\S+?)[,:]?\s+)?\/(\S+)\s*(.*)$/s.exec(text) ?? [];
  const name = commands.find((command) => command.name.toLowerCase() === typed.toLowerCase())?.name;
  if (!name || (mention && mention.toLowerCase() !== handle)) return { kind: "words", text };
  if (!fromOwner) throw new TurnProblem(`Only the owner of @${handle} can run /${name}.`);
  if (name !== "plan") return { kind: "command", name, text: `/${name} ${rest}`.trim() };
  if (!rest.trim()) throw new TurnProblem("Say what to plan, as in: /plan add a dark theme");
  return { kind: "plan", text: rest };
}
