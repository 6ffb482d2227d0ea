import { marketDate } from "../../calendar/sessions.ts";
import { ToolError } from "../../tools/tool.ts";
import { unique } from "../collections.ts";
import type { Desk } from "../daemon/desk.ts";
import { current, partial, type Quality, stale, warningsAbout } from "../quality.ts";
import { storedCloses } from "../reporting/edge/closes.ts";
import { type Edge, reviewEdge } from "../reporting/edge/edge.ts";
import type { Progress } from "../reporting/flex-sync.ts";
import { isBehind, type ReportingHealth, reportingHealth } from "../reporting/health.ts";
import { storedExtents, storedRecord } from "../reporting/statement-store.ts";
import type { Input } from "../tools/inputs.ts";
import type { Answer } from "./answer.ts";

export interface ReportingAnswer extends Answer, ReportingHealth {
  account: string | null;
  /** Every account that has statements. */
  accounts: string[];
  /** Missing without credentials, which are never shown. */
  web_service: Progress | null;
}

const NO_CLOSES = {
  code: "closes_missing",
  message: "Some closes are not stored yet. The daemon collects them while the gateway is up.",
};

export async function reporting(desk: Desk): Promise<ReportingAnswer> {
  const { account, accounts } = await reportedAccount(desk);
  const extents = (await storedExtents(desk.database)).filter((extent) => extent.account === account);
  const progress = desk.flexCredentials && (await desk.flex.progress(desk.flexCredentials));
  const health = reportingHealth(extents, progress, marketDate("us", desk.now()));
  const choice = extents.length === 0 &&
    accounts.length > 0 && { state: "action_required" as const, reason: chooseAmong(accounts) };
  return { ...health, ...choice, account, accounts, web_service: progress };
}

export async function edge(
  desk: Desk,
  query: Input<"edge">,
): Promise<Answer & Edge & { account: string; quality: Quality }> {
  const { account, accounts } = await reportedAccount(desk);
  if (!account || !accounts.includes(account)) {
    throw new ToolError(
      "no_statements",
      accounts.length > 0 ? chooseAmong(accounts) : "There are no statements yet. See `canary reporting`.",
    );
  }
  const record = await storedRecord(desk.database, account);
  const review = reviewEdge(record, await storedCloses(desk.database, record), query, desk.policy.edge);
  const read = current("flex", review.window.to);
  const reason = { code: "statements_behind", message: `The statements end on ${review.window.to}.` };
  const quality = isBehind(review.window.to, marketDate("us", desk.now())) ? stale(read, reason) : read;
  const closes = review.coverage.excluded.market_data_unavailable
    ? partial(current("gateway", review.window.to), NO_CLOSES)
    : read;
  return { account, ...review, quality, warning_details: warningsAbout({ statements: quality, closes }) };
}

/** The account in use or, with none, the only one that has statements. */
async function reportedAccount({ database, gateway }: Desk): Promise<{ account: string | null; accounts: string[] }> {
  await gateway.reach();
  const accounts = unique((await storedExtents(database)).map(({ account }) => account));
  return { account: gateway.scope?.account ?? (accounts.length === 1 ? accounts[0] : null) ?? null, accounts };
}

function chooseAmong(accounts: string[]): string {
  return `The statements are for ${accounts.join(", ")}, and accounts are never merged. Choose with \`canary config set account ID\`.`;
}
