import { z } from "zod";
import { author } from "./accounts.ts";
import { endpoint } from "./endpoint.ts";
import { done, listOf, time } from "./values.ts";

/** Where a hub serves its Seal mirror. Documents are read and published there, with the hub's own credentials. */
export const MIRROR_ROOT = "/seal";

/** The type of the envelope that binds its signing key to an account. */
export const KEY_BINDING = "key-binding";
/** Its payload. It names the hub and the account, so it is no use to any other. */
export const keyChallenge = z.object({ environmentId: z.string(), accountId: z.string() });

export const memberKey = z.object({
  did: z.string(),
  account: author,
  /** The person who answers for it: the account itself, or an agent's owner. */
  personId: z.string(),
});
export type MemberKey = z.infer<typeof memberKey>;

export const withheldDocument = z.object({ hash: z.string(), type: z.string(), signer: z.string(), arrivedAt: time });

export const memoryApi = {
  keyChallenge: endpoint({
    method: "GET",
    path: "/memory/challenge",
    access: "account",
    summary: "What a Seal key must sign to be bound to the caller's account",
    reply: keyChallenge,
  }),
  bindKey: endpoint({
    method: "POST",
    path: "/memory/keys",
    access: "account",
    summary: "Bind a Seal key, by the challenge signed within ten minutes as a key-binding envelope",
    body: z.object({ proof: z.unknown() }),
    reply: memberKey,
    creates: true,
  }),
  listKeys: endpoint({
    method: "GET",
    path: "/memory/keys",
    access: "account",
    summary: "Whose each bound Seal key is",
    reply: listOf(memberKey),
  }),
  eraseDocument: endpoint({
    method: "DELETE",
    path: "/memory/documents/:hash",
    access: "person",
    summary: "Erase from this hub a document signed by any of the caller's keys, or their agents'",
    reply: done,
  }),
  listWithheld: endpoint({
    method: "GET",
    path: "/memory/withheld",
    access: "admin",
    summary: "The documents that this hub withholds",
    reply: listOf(withheldDocument),
  }),
  withholdDocument: endpoint({
    method: "PUT",
    path: "/memory/withheld/:hash",
    access: "admin",
    summary: "Stop serving a document, or serve it again",
    body: z.object({ withheld: z.boolean() }),
    reply: done,
  }),
};
