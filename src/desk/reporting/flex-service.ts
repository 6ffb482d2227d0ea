import { setTimeout as sleep } from "node:timers/promises";
import { XMLParser } from "fast-xml-parser";
import { z } from "zod";
import { ToolError } from "../../tools/tool.ts";
import { download, type Fetch, isOnSiteOf } from "../public/download.ts";
import type { Span } from "./extents.ts";
import { MAX_STATEMENT_BYTES } from "./statement.ts";

export interface FlexCredentials {
  token: string;
  query: string;
}

export interface FlexConnection {
  fetch: Fetch;
  pollMs: number;
  signal: AbortSignal;
}

const SERVICE = "https://ndcdyn.interactivebrokers.com/AccountManagement/FlexWebService";
/** Each failed request for a statement counts towards locking the token. Asking whether it is ready does not. */
const MAX_REQUESTS = 3;
const MAX_POLLS = 30;
const PASSING_ERRORS = [1001, 1004, 1005, 1006, 1007, 1008, 1009, 1018, 1019];

const NEW_TOKEN = "Make a new one in Client Portal, and run `canary config set flex_token`.";
/** The errors that only the owner can mend, in our words: the broker's own text is not passed on. */
const OWNER_ERRORS: Record<number, string> = {
  1010: "The query is a legacy one. Make it again as an Activity Flex query.",
  1011: "The Flex Web Service is switched off for this account. Switch it on in Client Portal.",
  1012: `The token has expired. ${NEW_TOKEN}`,
  1013: "The token does not allow this machine's IP address. Change its restriction in Client Portal.",
  1014: "The query is not known. Run `canary config set flex_query NUMBER`.",
  1015: `The token is not valid. ${NEW_TOKEN}`,
  1016: "The query names an account that this token cannot read.",
  1025: "The broker has locked the token after too many failed requests. Stop any other program that uses it, and check the query. The desk waits a day before it asks again.",
};

const serviceReply = z.object({
  FlexStatementResponse: z.object({
    ErrorCode: z.coerce.number().optional(),
    ReferenceCode: z.string().optional(),
    Url: z.string().optional(),
  }),
});
type ServiceReply = z.infer<typeof serviceReply>["FlexStatementResponse"];

export function needsOwner(code: string): boolean {
  return code === "statement_invalid" || Number(code.replace("flex_", "")) in OWNER_ERRORS;
}

/** Asks for a statement, waits while the broker makes it, and gives its XML. */
export async function fetchStatement(
  connection: FlexConnection,
  { token, query }: FlexCredentials,
  { from, to }: Span,
): Promise<string> {
  const dates = { fd: from.replaceAll("-", ""), td: to.replaceAll("-", "") };
  const ticket = await ask(
    connection,
    `${SERVICE}/SendRequest`,
    { t: token, q: query, v: "3", ...dates },
    MAX_REQUESTS,
  );
  if (typeof ticket === "string" || !ticket.ReferenceCode) throw unreadable();
  const address = ticket.Url && isOnSiteOf(ticket.Url, SERVICE) ? ticket.Url : `${SERVICE}/GetStatement`;
  await sleep(connection.pollMs, null, { signal: connection.signal });
  const statement = await ask(connection, address, { t: token, q: ticket.ReferenceCode, v: "3" }, MAX_POLLS);
  if (typeof statement !== "string") throw unreadable();
  return statement;
}

/** Errors come with HTTP status 200. Those that pass by themselves are waited out. */
async function ask(
  { fetch, pollMs, signal }: FlexConnection,
  address: string,
  query: Record<string, string>,
  maxTries: number,
): Promise<string | ServiceReply> {
  const url = `${address.split("?")[0]}?${new URLSearchParams(query)}`;
  for (let tries = 1; ; tries++) {
    const text = await download(fetch, url, { signal, maxBytes: MAX_STATEMENT_BYTES, timeoutMs: 120_000 });
    if (text.slice(0, 500).includes("<FlexQueryResponse")) return text;
    const reply = serviceReply.safeParse(new XMLParser({ parseTagValue: false }).parse(text.slice(0, 10_000))).data
      ?.FlexStatementResponse;
    if (!reply) throw unreadable();
    const code = reply.ErrorCode;
    if (code === undefined) return reply;
    if (!PASSING_ERRORS.includes(code) || tries === maxTries) {
      throw new ToolError(
        `flex_${code}`,
        `Flex answered ${code}. ${OWNER_ERRORS[code] ?? "The desk will ask again later."}`,
      );
    }
    await sleep(pollMs, null, { signal });
  }
}

function unreadable(): ToolError {
  return new ToolError(
    "flex_unreadable",
    "Flex sent something other than a statement. Check that the query's format is XML.",
  );
}
