import { z } from "zod";
import { resolvedPath } from "../../local/paths.ts";
import { question } from "../../protocol/cards.ts";
import { restrictsReads } from "../../runtime/rules.ts";
import type { Permission, Prompting, Screening, ToolCall } from "../../runtime/types.ts";
import { pathOf } from "../approvals/call-paths.ts";
import { refusal } from "../approvals/cards.ts";
import { type GatedCall, gate, readsInside } from "../approvals/gate.ts";
import { previewOf, summaryOf } from "../approvals/preview.ts";
import { allowsExactly, describeRule, rulesToOffer } from "../approvals/session-rules.ts";
import { toolName, type Verb } from "../verbs/verb.ts";
import type { ActiveTurn } from "./active-turn.ts";

const NO_TURN = "No turn is running.";

/** Every call passes here first. `runtimeMode` differs from the room's once the model has entered plan mode. */
export async function screen(active: ActiveTurn | undefined, call: ToolCall, runtimeMode?: string): Promise<Screening> {
  if (!active || active.facts.signal.aborted) return { kind: "deny", reason: NO_TURN };
  const { host, facts, startedByOwner, mediaFolder, readsAllowed } = active;
  const { directory } = facts;
  const gated = asGated(active, call);
  const readsRestricted =
    Boolean(gated.verb && gated.path) && (await restrictsReads(active.restrictedBy, host.runtime.env));
  const mode = facts.mode() === "default" ? (runtimeMode ?? "unknown") : facts.mode();
  const policy = { home: host.options.home, exemptTools: new Set(host.options.exemptTools) };
  return gate(gated, { startedByOwner, mode, directory, mediaFolder, readsAllowed, readsRestricted }, policy);
}

/** What a terminal would prompt for becomes a card. */
export async function permit(
  active: ActiveTurn | undefined,
  call: ToolCall,
  prompting: Prompting,
): Promise<Permission> {
  if (!active || active.facts.signal.aborted) return { allow: false, reason: NO_TURN };
  if (call.name === "AskUserQuestion") return askQuestions(active, call, prompting);
  if (call.name === "ExitPlanMode") return reviewPlan(active, call, prompting);
  return (await isAllowedRead(active, call)) ? { allow: true } : approve(active, call, prompting);
}

/**
 * The runtime tries an Edit against its file before any hook sees the call, and its complaint tells the model whether a
 * guessed text is there. A rule to ask before Read stops that, since a file must then be read before it is edited.
 */
export function asksAboutEveryRead({ startedByOwner, host }: ActiveTurn): boolean {
  return !startedByOwner && !host.options.exemptTools.includes("Read");
}

/** A read that needs no card, though that rule sends it to `permit`. */
async function isAllowedRead(active: ActiveTurn, call: ToolCall): Promise<boolean> {
  if (call.name !== "Read" || !asksAboutEveryRead(active)) return false;
  const gated = asGated(active, call);
  if (readsInside(active.mediaFolder, gated)) return true;
  if (!active.readsAllowed || !readsInside(active.facts.directory, gated)) return false;
  return !(await restrictsReads(active.restrictedBy, active.host.runtime.env, ["ask"]));
}

function askQuestions(active: ActiveTurn, { input }: ToolCall, { signal }: Prompting): Promise<Permission> {
  return active.ask(z.array(question).parse(input.questions), signal).then(
    (answers) => ({ allow: true, input: { ...input, answers } }),
    (error: Error) => ({ allow: false, reason: error.message }),
  );
}

async function reviewPlan(active: ActiveTurn, { input }: ToolCall, { signal }: Prompting): Promise<Permission> {
  const plan = typeof input.plan === "string" ? input.plan : "The agent wrote no plan down, and wants to go ahead.";
  const result = await active.putCard("starter", "Review a plan", { kind: "plan", plan }, signal);
  return result.answer?.decision === "allow" ? { allow: true } : refusal(result);
}

async function approve(active: ActiveTurn, call: ToolCall, { signal, suggestedRules }: Prompting): Promise<Permission> {
  const { directory, rules } = active.facts;
  const gated = asGated(active, call);
  const ownerEachTime = gated.verb?.scope === "approved";
  if (!active.startedByOwner && !ownerEachTime && active.facts.mode() === "dontAsk")
    return { allow: false, reason: "This needs approval, and the room's permission mode asks for none." };
  const takesRules = active.startedByOwner && !ownerEachTime && !(gated.verb && gated.path);
  if (takesRules && suggestedRules && allowsExactly(rules, call)) return { allow: true };
  const held = new Set(rules.map(describeRule));
  const offered = (takesRules ? rulesToOffer(call, suggestedRules, directory) : []).filter(
    (rule) => !held.has(describeRule(rule)),
  );
  const offersReads = !active.startedByOwner && !active.readsAllowed && readsInside(directory, gated);
  const result = await active.putCard(
    ownerEachTime ? "owner" : active.host.options.nonOwnerApprover,
    verbOf(active, call)?.title ?? summaryOf(call),
    {
      kind: "approval",
      tool: call.name,
      directory,
      preview: gated.verb && gated.path ? { kind: "read", path: gated.path } : await previewOf(call, directory),
      sessionRules: offered.map(describeRule),
      offersReads,
    },
    signal,
  );
  const decision = result.answer?.decision;
  if (!decision || decision === "deny") return refusal(result);
  if (asGated(active, call).path !== gated.path)
    return { allow: false, reason: "The path changed while the card was open." };
  if (decision === "allow_reads" && offersReads) active.readsAllowed = true;
  const added = decision === "allow_session" ? offered : [];
  rules.push(...added);
  return { allow: true, addRules: added.filter(({ exact }) => !exact) };
}

function verbOf({ host }: ActiveTurn, call: ToolCall): Verb | undefined {
  return host.verbs.find((verb) => toolName(verb) === call.name);
}

function asGated(active: ActiveTurn, call: ToolCall): GatedCall {
  const { directory } = active.facts;
  const verb = verbOf(active, call);
  if (!verb) return { name: call.name, path: pathOf(call, directory) };
  const path = verb.localPath && call.input[verb.localPath];
  return { name: call.name, verb, path: path ? resolvedPath(String(path), directory) : undefined };
}
