import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { api } from "../../../client/index.ts";
import type { AgentLink } from "../../link.ts";
import { isMerging } from "./branch.ts";
import { gitOf, type Repository } from "./repository.ts";

const SUBJECT_CHARACTERS = 72;
const MESSAGES_SEARCHED = 60;
const COURTESY = /^(@\S+[,:]?\s+)?((ok|okay|now|next|also|then|please|let['’]s|(can|could|would) you),?\s+)*/i;
const CHANGES_SOMETHING =
  /^(add|allow|build|bump|change|clean|convert|create|delete|disable|document|drop|enable|extract|fix|handle|hide|implement|improve|make|migrate|move|refactor|remove|rename|replace|rewrite|show|simplify|speed|split|support|switch|update|upgrade|use|write) (?!(it|this|that|them|these|those)\b)/i;

/** Git's own message for a merge, or else the first change that the owner has asked for since the last commit. */
export async function suggestMessage(
  repository: Repository,
  { hub, agent }: AgentLink,
  roomId: string,
): Promise<string | null> {
  if (isMerging(repository)) {
    const prepared = await readFile(join(repository.gitDir, "MERGE_MSG"), "utf8").catch(() => "");
    return prepared.replace(/^#.*\n?/gm, "").trim() || null;
  }
  const query = { before: 2 ** 31 - 1, limit: MESSAGES_SEARCHED };
  const [{ items }, seconds] = await Promise.all([
    hub.call(api.listMessages, { params: { id: roomId }, query }),
    gitOf(repository).ask(["log", "-1", "--no-show-signature", "--format=%ct"]),
  ]);
  const asked = items.filter(
    ({ author, createdAt }) => author.id === agent.owner.id && Date.parse(createdAt) >= Number(seconds ?? 0) * 1000,
  );
  return asked.map(({ text }) => asSubject(text)).find(Boolean) ?? null;
}

/** "Can you add a dark theme? Use the palette." gives "Add a dark theme". A question or a vague request gives nothing. */
export function asSubject(request: string): string | undefined {
  const [sentence = ""] = request
    .trim()
    .slice(0, 500)
    .replace(COURTESY, "")
    .split(/[.?!:](?:\s|$)|\n/);
  const subject = sentence.replace(/,? please$/i, "").trim();
  if (!CHANGES_SOMETHING.test(subject) || subject.length > SUBJECT_CHARACTERS) return undefined;
  return subject.charAt(0).toUpperCase() + subject.slice(1);
}
