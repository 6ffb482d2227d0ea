import { asPlainText, type Change, type CheckResult, type Slice } from "../../protocol/work-values.ts";

const START = "<!-- canon:checks -->";
const END = "<!-- /canon:checks -->";
/** GitHub refuses a body of more than 65,536. */
const SUMMARY_CHARACTERS = 20_000;
const VERDICTS = { passed: "✅ passed", failed: "❌ failed", not_configured: "➖ not configured" };

export function allPassed(checks: CheckResult[]): boolean {
  return checks.length > 0 && checks.every(({ verdict }) => verdict === "passed");
}

export function pullRequestBody(parts: {
  change: Change;
  slice: Slice;
  summary: string;
  checks: CheckResult[];
  requestedBy: string;
}): string {
  const { change, slice, summary, checks, requestedBy } = parts;
  const isLast = slice.position === change.slices.length;
  const stack = change.slices.map(({ position, title, pullRequest }) => {
    const mark = position === slice.position ? " (this one)" : pullRequest ? ` (#${pullRequest.number})` : "";
    return `${position}. ${asText(title)}${mark}`;
  });
  // The results come first, so that nothing the model writes can hide them or pass for them.
  return [
    checksSection(checks),
    summary.slice(0, SUMMARY_CHARACTERS).replaceAll("<!--", "&lt;!--").trim(),
    stack.length > 1 &&
      `Slice ${slice.position} of ${stack.length} of “${asText(change.title)}”:\n\n${stack.join("\n")}`,
    change.issueNumber && `${isLast ? "Closes" : "Part of"} #${change.issueNumber}`,
    `Opened by a Canon worker for ${asText(requestedBy)}.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** Replaces the results, and keeps whatever people have written around them. */
export function withChecks(body: string, checks: CheckResult[]): string {
  const start = body.indexOf(START);
  const end = body.indexOf(END, start);
  if (start < 0 || end < 0) return `${checksSection(checks)}\n\n${body}`;
  return body.slice(0, start) + checksSection(checks) + body.slice(end + END.length);
}

function checksSection(checks: CheckResult[]): string {
  const rows = checks.map(({ name, verdict }) => `| ${asText(name)} | ${VERDICTS[verdict]} |`);
  const why = allPassed(checks) ? [] : ["", "**Not ready:** typecheck, lint and tests have not all passed."];
  return [START, "| Check, run by the worker | Result |", "|---|---|", ...rows, ...why, "", END].join("\n");
}

/** Neither Markdown nor a mention. */
function asText(text: string): string {
  return asPlainText(text).replace(/[@#]/g, "$&\u200B");
}
