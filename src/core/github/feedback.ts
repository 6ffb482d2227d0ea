import { stripVTControlCharacters } from "node:util";
import { type Activity, comesFrom } from "./activity.ts";
import type { GitHub } from "./github.ts";

interface FailedCheck {
  name: string;
  text: string | null;
  jobId: number | null;
}

/** Something on a pull request that asks for another commit. */
export type Feedback =
  { kind: "remark"; key: string; author: string; text: string } | { kind: "ci"; key: string; failed: FailedCheck[] };

const FAILED = new Set(["FAILURE", "ERROR", "TIMED_OUT", "STARTUP_FAILURE"]);
const UNFINISHED = new Set(["PENDING", "EXPECTED"]);
const JOB_LOG_CHARACTERS = 8_000;
/** GitHub Actions starts each line with its time, and follows the last error with pages about cleaning up. */
const LOG_TIME = /^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z /gm;
const PRAISE = /\b(lgtm|looks (good|great)( to me)?|ship ?it|thanks|thank you|approved)\b|\+1|[👍🎉🚀✅🙏]/giu;

/** Everything that might, whoever wrote it. */
export function feedbackIn({ reviews, comments, commits }: Activity): Feedback[] {
  const fromReviews = reviews
    .filter(
      ({ state, comments }) =>
        ["COMMENTED", "CHANGES_REQUESTED"].includes(state) || (state === "APPROVED" && comments.length > 0),
    )
    .map(({ id, author, body, comments }) => {
      const onLines = comments.map(({ path, line, originalLine, body }) => {
        return `${[path, line ?? originalLine].filter(Boolean).join(":")}: ${body}`;
      });
      return { key: `review:${id}`, author, text: [body, ...onLines].join("\n\n").trim() };
    });
  const fromComments = comments.map(({ id, author, body }) => ({ key: `comment:${id}`, author, text: body.trim() }));
  const remarks = [...fromReviews, ...fromComments].flatMap(({ author, ...rest }): Feedback[] =>
    author && asksForSomething(rest.text) ? [{ kind: "remark", author, ...rest }] : [],
  );
  const head = commits.at(-1)?.commit;
  const checks = head?.statusCheckRollup?.contexts ?? [];
  const failed = checks.filter(({ state }) => FAILED.has(state));
  // A commit's CI gets one follow-up, so it waits until every job has had its say.
  const ciFailed = head && failed.length > 0 && !checks.some(({ state }) => UNFINISHED.has(state));
  return ciFailed ? [...remarks, { kind: "ci", key: `ci:${head.oid}`, failed }] : remarks;
}

export function checkState(state: string): "running" | "passed" | "failed" | "skipped" {
  if (UNFINISHED.has(state)) return "running";
  if (FAILED.has(state)) return "failed";
  return state === "SUCCESS" ? "passed" : "skipped";
}

/** Each failed check in words. The first `withLogs` of them come with the part of their log that shows the failure. */
export async function describeFailures(github: GitHub, failed: FailedCheck[], withLogs = Infinity): Promise<string[]> {
  const jobs: string[] = [];
  for (const { name, text, jobId } of failed) {
    const log = jobId === null || jobs.length >= withLogs ? "" : await github.jobLog(jobId);
    const parts = [`The CI job "${name}" failed.`, text?.slice(0, JOB_LOG_CHARACTERS), failureIn(log)];
    jobs.push(parts.filter(Boolean).join("\n"));
  }
  return jobs;
}

export function failureIn(log: string): string {
  const lastError = log.lastIndexOf("##[error]");
  const end = lastError < 0 ? log.length : `${log}\n`.indexOf("\n", lastError);
  const tail = log.slice(Math.max(0, end - 4 * JOB_LOG_CHARACTERS), end);
  return stripVTControlCharacters(tail).replace(LOG_TIME, "").slice(-JOB_LOG_CHARACTERS);
}

/** A bare "LGTM" must not use up a round. Any word beyond the praise, or a question mark, may be a request. */
function asksForSomething(text: string): boolean {
  return /[^\s.,:!\p{Emoji_Modifier}]/u.test(text.replace(PRAISE, ""));
}

/** Anyone can comment on a public repository, so only those who could push the change themselves are heard. */
export async function fromWriters(all: Feedback[], canWrite: (login: string) => Promise<boolean>): Promise<Feedback[]> {
  const writers = new Set<string>();
  for (const login of new Set(all.flatMap((each) => (each.kind === "remark" ? each.author : []))))
    if (await canWrite(login)) writers.add(login);
  return all.filter((each) => each.kind === "ci" || writers.has(each.author));
}

/** The hub names the pull request, so this checks that it is the branch's own before anything acts on it. */
export function isFromBranch(activity: Activity, branch: string, fork?: string): boolean {
  return activity.headRefName === branch && comesFrom(activity, fork);
}
