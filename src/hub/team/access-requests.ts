import type { z } from "zod";
import { conflict, HttpError, invalid, notFound } from "../../http/http-error.ts";
import { type AccessRequest, accountsApi } from "../../protocol/accounts.ts";
import type { Card, CardDetails } from "../../protocol/cards.ts";
import { handleFrom } from "../../protocol/values.ts";
import { shortCode } from "../accounts/codes.ts";
import { addCredential, revokeCredentials } from "../accounts/credentials.ts";
import {
  type Account,
  accountById,
  asAuthor,
  createAccount,
  everyPerson,
  findAccount,
  requireFreeHandle,
} from "../accounts/directory.ts";
import { cardById } from "../cards/card-view.ts";
import { openCard } from "../cards/cards.ts";
import { toPeople } from "../events/audience.ts";
import { type Route, repeated, route } from "../route.ts";
import type { HubWrite } from "../store.ts";
import type { Db } from "../tables.ts";

type Asked = z.output<typeof accountsApi.requestAccess.body>;
type Registration = Extract<CardDetails, { kind: "registration" }>;

const MAX_OPEN_PER_PERSON = 5;

export const accessRequestRoutes: Route[] = [
  route(
    accountsApi.requestAccess,
    ({ hub, body, address, http }) =>
      hub.write(async (write) => {
        const { db } = write;
        const earlier = await db
          .selectFrom("access_requests")
          .select("card_id")
          .where("token_hash", "=", body.tokenHash)
          .executeTakeFirst();
        if (earlier) return repeated(http, await accessRequestById(db, earlier.card_id));
        const person = await whoIsAsked(db, body);
        await refuseAFlood(db, person);
        const details = await detailsOf(db, body, person, address);
        const summary = await titleOf(db, details);
        const card = await openCard(write, {
          answererId: person.id,
          summary,
          details,
          lifetimeMs: hub.timing.accessRequestMs,
        });
        await db.insertInto("access_requests").values({ card_id: card.id, token_hash: body.tokenHash }).execute();
        return asAccessRequest(card, null);
      }),
    { name: "registration and login requests", count: 20, seconds: 60 },
  ),

  route(accountsApi.getAccessRequest, ({ hub, params }) => accessRequestById(hub.db, params.id)),
];

/** Turns on the token behind a login or registration card that has just been approved. */
export async function grantAccess(write: HubWrite, { id, details, answerer, answer }: Card): Promise<void> {
  if (answer?.decision !== "allow" || (details?.kind !== "login" && details?.kind !== "registration")) return;
  const account_id = details.kind === "login" ? answerer.id : await registerAgent(write, details, answerer.id);
  const request = await write.db
    .updateTable("access_requests")
    .set({ account_id })
    .where("card_id", "=", id)
    .returning("token_hash")
    .executeTakeFirstOrThrow();
  await addCredential(write, { account_id, hash: request.token_hash, label: details.machine });
}

async function registerAgent(write: HubWrite, details: Registration, ownerId: string): Promise<string> {
  const { handle, name, description } = details;
  const existing = details.reconnects ? await findAccount(write.db, handle) : undefined;
  if (existing?.owner_id !== ownerId) {
    return (await createAccount(write, { kind: "agent", handle, name, description, ownerId })).id;
  }
  await revokeCredentials(write, existing.id, `@${handle} was registered again, which replaced this key.`);
  await write.db.updateTable("accounts").set({ name, description }).where("id", "=", existing.id).execute();
  await write.emit(toPeople, "accounts.changed", {});
  return existing.id;
}

async function whoIsAsked(db: Db, { owner, phone }: Asked): Promise<Account> {
  const people = await everyPerson(db);
  if (people.length === 0) throw conflict("empty_hub", "This hub has no people yet. Create its admin there first.");
  const matching = people.filter((each) => (!owner || each.handle === owner) && (!phone || each.phone === phone));
  if (matching.length > 1) throw new HttpError(400, "owner_needed", "Say whose it is, with --owner HANDLE or --phone.");
  if (matching[0]) return matching[0];
  const message = phone
    ? "No profile here has that phone number. Add it in Settings, or use --owner."
    : `There is no person called @${owner} here.`;
  throw new HttpError(404, "not_found", message);
}

async function refuseAFlood(db: Db, person: Account): Promise<void> {
  const open = await db
    .selectFrom("cards")
    .select("id")
    .where("answerer_id", "=", person.id)
    .where("state", "=", "open")
    .where("room_id", "is", null)
    .execute();
  if (open.length < MAX_OPEN_PER_PERSON) return;
  throw conflict("too_many_requests", `${open.length} requests are already waiting. Answer them in the Inbox first.`);
}

async function detailsOf(db: Db, asked: Asked, owner: Account, address: string): Promise<CardDetails> {
  const requester = { code: shortCode(), machine: asked.machine, address };
  if (asked.kind === "login") return { kind: "login", ...requester };
  const { name, description, handle = handleFrom(name, "") } = asked;
  if (!handle) throw invalid("A handle cannot be made from that name. Give one with --handle.");
  const reconnects = (await findAccount(db, handle))?.owner_id === owner.id;
  if (!reconnects) await requireFreeHandle(db, handle, "with --handle");
  return { kind: "registration", ...requester, name, handle, description, reconnects };
}

async function titleOf(db: Db, details: CardDetails): Promise<string> {
  if (details.kind !== "registration") return "Sign a machine in";
  if (!details.reconnects) return `Register the agent @${details.handle}`;
  const running = await db
    .selectFrom("hosts")
    .innerJoin("accounts", "accounts.id", "agent_id")
    .select("machine")
    .where("handle", "=", details.handle)
    .where("lease_until", "is not", null)
    .executeTakeFirst();
  const effect = running ? `which stops it on ${running.machine}` : "so that its old one stops working";
  return `Replace the key of @${details.handle}, ${effect}`;
}

async function accessRequestById(db: Db, id: string): Promise<AccessRequest> {
  const card = await cardById(db, id);
  const request = await db.selectFrom("access_requests").selectAll().where("card_id", "=", id).executeTakeFirst();
  if (!card || !request) throw notFound("request");
  return asAccessRequest(card, request.account_id ? asAuthor(await accountById(db, request.account_id)) : null);
}

function asAccessRequest({ id, state, details, expiresAt }: Card, account: AccessRequest["account"]): AccessRequest {
  const unapproved = state === "open" || state === "expired" ? state : "refused";
  const code = details && "code" in details ? details.code : "";
  return { id, state: account ? "approved" : unapproved, code, expiresAt, account };
}
