import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { newClientId } from "../../client/client-id.ts";
import { type AgentCardDetails, type Card, question } from "../../protocol/cards.ts";
import { workerApi } from "../../protocol/work-worker.ts";
import type { Permission, ToolCall } from "../../runtime/types.ts";
import type { Run } from "../task/run.ts";

const WAIT_SECONDS = 3_600;
const LOOK_EVERY_MS = 1_000;

const questions = z.object({ questions: z.array(question).min(1).max(20) });
const command = z.object({ command: z.string(), description: z.string().nullable().default(null) });

/** Puts the model's question to whoever queued the task, or its command to the worker's owner. Only an answer grants. */
export async function askAPerson(run: Run, call: ToolCall, directory: string): Promise<Permission> {
  if (!run.config.ask)
    return { allow: false, reason: "This needs a person's approval, and nobody can be asked. Find another way." };
  if (call.name === "AskUserQuestion") {
    const { answer } = await untilClosed(run, "A question", { kind: "question", ...questions.parse(call.input) });
    if (answer?.answers && answer.decision !== "deny")
      return { allow: true, input: { ...call.input, answers: answer.answers } };
    return { allow: false, reason: "The question was not answered. Decide, and say what you assumed." };
  }
  if (call.name !== "Bash") return { allow: false, reason: "A worker does not allow this." };
  const confined = run.workplace.sandboxed && !call.input.dangerouslyDisableSandbox;
  const summary = confined ? "Run a command" : "Run a command outside any sandbox";
  const { state, answer, answerer } = await untilClosed(run, summary, {
    kind: "approval",
    tool: call.name,
    directory,
    preview: { kind: "command", ...command.parse(call.input) },
    sessionRules: [],
    offersReads: false,
  });
  if (state === "answered" && answer?.decision === "allow" && answerer.id === run.workplace.owner.id)
    return { allow: true };
  return { allow: false, reason: answer?.feedback || "The worker's owner did not allow this command." };
}

function untilClosed({ report, timeLimit, signal }: Run, summary: string, details: AgentCardDetails): Promise<Card> {
  const body = { clientId: newClientId(), summary, details, expiresInSeconds: WAIT_SECONDS };
  const look = (): Promise<Card> => report.tell((hub, params) => hub.call(workerApi.askFromTask, { params, body }));
  return timeLimit.notCounting(async () => {
    let card = await look();
    report.step("stage", `Waiting for @${card.answerer.handle}`);
    while (card.state === "open") {
      await sleep(LOOK_EVERY_MS, undefined, { signal });
      card = await look();
    }
    return card;
  });
}
