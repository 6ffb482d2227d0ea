import { privatePaths } from "../../local/private-files.ts";
import { Session } from "../../runtime/session.ts";
import type { SessionOptions, Tuning } from "../../runtime/types.ts";
import { VERB_SERVER, type VerbContext } from "../verbs/verb.ts";
import type { ActiveTurn } from "./active-turn.ts";
import { TurnProblem } from "./notices.ts";
import { instructions } from "./prompt.ts";
import type { Conversation } from "./room-state.ts";
import { asksAboutEveryRead, permit, screen } from "./tool-calls.ts";
import { committedConventions } from "./workspace/conventions.ts";
import { chosenSetup } from "./workspace/place.ts";

export interface SessionPlan {
  /** The turn that it is opened for. */
  first: ActiveTurn;
  /** The room's running turn, which is this session's only if the same side started it. */
  running(): ActiveTurn | undefined;
  conversation: Conversation;
  beganAtSeq: number;
  tuning: Tuning;
}

/** Resumes a conversation. One that cannot be resumed starts cold, and is told the room's history instead. */
export async function openSession(plan: SessionPlan): Promise<Session> {
  const { conversation } = plan;
  const { runtime, options } = plan.first.host;
  const cold = await sessionOptions(plan);
  if (conversation.checkpoint) {
    try {
      return await Session.open(runtime, { ...cold, resume: conversation.checkpoint });
    } catch (err) {
      options.log.warn({ err }, "A session could not be resumed, so it starts cold");
    }
  }
  const session = await Session.open(runtime, cold).catch((error: Error) => {
    throw new TurnProblem("Claude Code did not start, so nothing ran.", error.message);
  });
  if (conversation.checkpoint) Object.assign(conversation, { checkpoint: undefined, seenSeq: plan.beganAtSeq });
  return session;
}

async function sessionOptions({ first, running, tuning }: SessionPlan): Promise<SessionOptions> {
  const { host, agent, startedByOwner: forOwner } = first;
  const { directory, rules } = first.facts;
  const { options } = host;
  const own = (): ActiveTurn | undefined => (running()?.startedByOwner === forOwner ? running() : undefined);
  const context = (): VerbContext => {
    const active = own();
    if (!active) throw new Error("No turn is running.");
    return active.verbContext();
  };
  const ownersTrust = options.trustRepository ? "repository" : "owner";
  const conventions = forOwner ? [] : await committedConventions(chosenSetup(host, first.turn.settings).project.path);
  return {
    ...tuning,
    cwd: directory,
    trust: forOwner ? ownersTrust : "guest",
    instructions: [instructions(agent, forOwner, options.sharedWork), ...conventions].join("\n\n"),
    allowBypass: options.allowBypass,
    allowRules: forOwner ? [...rules.filter(({ exact }) => !exact), ...host.mounts.ownersRules] : [],
    askRules: asksAboutEveryRead(first) ? [{ tool: "Read" }] : [],
    restrictedBy: first.restrictedBy,
    deniedPaths: [...privatePaths(options.home), ...options.mcpConfigs],
    sdk: { mcpServers: host.mounts.forSession() },
    toolServers: [{ name: VERB_SERVER, tools: host.verbs, context }],
    screen: (call, mode) => screen(own(), call, mode),
    permit: (call, prompting) => permit(own(), call, prompting),
  };
}
