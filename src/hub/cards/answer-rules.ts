import type { CardAnswer, CardDetails, Decision } from "../../protocol/cards.ts";

/** Why this answer does not fit this card, if it does not. Only what the card offered can be chosen. */
export function answerProblem(details: CardDetails, { decision, answers }: CardAnswer): string | undefined {
  if (details.kind === "question" && decision !== "deny") {
    const unanswered = details.questions.find(({ question }) => !answers?.[question]?.trim());
    return (
      unanswered && `answers has nothing for "${unanswered.question}". Answer each question, or send deny to skip.`
    );
  }
  const offered = decisionsOffered(details);
  return decision && offered.includes(decision) ? undefined : `decision must be one of: ${offered.join(", ")}.`;
}

/** Any approval takes `allow_session`. On a card that offers no rule it allows the one call, and is stored as that. */
export function withoutEmptyRule(details: CardDetails | null, answer: CardAnswer): CardAnswer {
  const addsNoRule = details?.kind === "approval" && details.sessionRules.length === 0;
  return answer.decision === "allow_session" && addsNoRule ? { ...answer, decision: "allow" } : answer;
}

function decisionsOffered(details: CardDetails): Decision[] {
  const offered: Decision[] = ["allow", "deny"];
  if (details.kind === "approval" && details.sessionRules.length > 0) offered.push("allow_session");
  if (details.kind === "approval" && details.offersReads) offered.push("allow_reads");
  return offered;
}
