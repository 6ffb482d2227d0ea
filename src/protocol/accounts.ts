import { z } from "zod";
import { endpoint } from "./endpoint.ts";
import { done, handle, id, label, listOf, pageSize, phone, position, text, time } from "./values.ts";

export const role = z.enum(["admin", "member"]);
export type Role = z.infer<typeof role>;

export const author = z.object({ id, handle: z.string(), kind: z.enum(["person", "agent"]), name: z.string() });
export type Author = z.infer<typeof author>;

export const person = author.extend({ role, online: z.boolean() });
export type Person = z.infer<typeof person>;

export const me = author.extend({ role, phone: z.string().nullable(), owner: author.nullable() });
export type Me = z.infer<typeof me>;

export const hubIdentity = z.object({
  environmentId: z.string(),
  version: z.string(),
  api: z.string(),
  stream: z.string(),
  /** Nobody has an account yet. */
  empty: z.boolean().optional(),
  /** Present on a demo, whose model is scripted. */
  demo: z.object({ suggestions: z.array(z.string()) }).optional(),
});
export type HubIdentity = z.infer<typeof hubIdentity>;

/** A browser that is signed in, or an API token. */
export const credential = z.object({
  id,
  kind: z.enum(["device", "token"]),
  label: z.string(),
  current: z.boolean(),
  createdAt: time,
  lastUsedAt: time.nullable(),
});
export type Credential = z.infer<typeof credential>;

/** The code is the link's fragment, which a browser never sends to a server. */
export const oneTimeLink = z.object({ id, url: z.string(), code: z.string(), expiresAt: time });
export type OneTimeLink = z.infer<typeof oneTimeLink>;

export const invitation = z.object({
  id,
  role,
  /** Who it is for, in its maker's words. */
  label: z.string().optional(),
  createdBy: author.nullable(),
  expiresAt: time,
});

export const auditEntry = z.object({ id, at: time, actor: author.nullable(), action: z.string(), summary: z.string() });

export const accessRequest = z.object({
  id,
  state: z.enum(["open", "approved", "refused", "expired"]),
  code: z.string(),
  expiresAt: time,
  /** Once approved, whose token it is. */
  account: author.nullable(),
});
export type AccessRequest = z.infer<typeof accessRequest>;

const signedIn = z.object({ pageSecret: z.string(), me });
const device = label(100).default("A browser");
const requester = {
  owner: handle.optional(),
  phone: phone.optional(),
  machine: label(100),
  /** The machine makes its own token and sends only the SHA-256, in hex. Approval turns it on. */
  tokenHash: z.string().regex(/^[0-9a-f]{64}$/),
};

export const accountsApi = {
  signIn: endpoint({
    method: "POST",
    path: "/sign-in",
    access: "anyone",
    summary: "Trade a sign-in link's code, or a typed pairing code, for a cookie and its page secret",
    body: z.object({ code: label(200), device }),
    reply: signedIn,
  }),
  join: endpoint({
    method: "POST",
    path: "/join",
    access: "anyone",
    summary: "Accept an invitation, and sign in",
    body: z.object({ code: label(200), handle, name: label(80).optional(), device }),
    reply: signedIn,
  }),
  checkInvitation: endpoint({
    method: "POST",
    path: "/join/check",
    access: "anyone",
    summary: "Whether an invitation can still be used. This does not use it",
    body: z.object({ code: label(200) }),
    reply: done,
  }),
  signOut: endpoint({
    method: "POST",
    path: "/sign-out",
    access: "person",
    summary: "Revoke the credential that makes this call",
    reply: done,
  }),
  me: endpoint({ method: "GET", path: "/me", access: "account", summary: "Who is calling", reply: me }),
  updateProfile: endpoint({
    method: "PATCH",
    path: "/me",
    access: "person",
    summary: "Change my name or phone number",
    body: z.object({ name: label(80).optional(), phone: phone.nullable().optional() }),
    reply: me,
  }),
  listCredentials: endpoint({
    method: "GET",
    path: "/credentials",
    access: "person",
    summary: "My devices and tokens",
    reply: listOf(credential),
  }),
  createToken: endpoint({
    method: "POST",
    path: "/credentials",
    access: "person",
    summary: "Make an API token, which is shown this once. A repeated clientId replaces the first one",
    body: z.object({ label: label(100), clientId: id.optional() }),
    reply: credential.extend({ token: z.string() }),
    creates: true,
  }),
  revokeCredential: endpoint({
    method: "DELETE",
    path: "/credentials/:id",
    access: "person",
    summary: "Revoke one of my devices or tokens, ending its streams",
    reply: done,
  }),
  createPairing: endpoint({
    method: "POST",
    path: "/pairings",
    access: "person",
    summary: "A link and a short code that sign in another device of mine",
    reply: oneTimeLink,
    creates: true,
  }),
  listPeople: endpoint({
    method: "GET",
    path: "/people",
    access: "person",
    summary: "Everyone on this hub",
    reply: listOf(person),
  }),
  setRole: endpoint({
    method: "PATCH",
    path: "/people/:handle",
    access: "admin",
    summary: "Make someone an admin, or not",
    body: z.object({ role }),
    reply: done,
  }),
  removePerson: endpoint({
    method: "DELETE",
    path: "/people/:handle",
    access: "admin",
    summary: "Remove a person and their agents. Their messages stay, and their handles are never free again",
    reply: done,
  }),
  createSignInLink: endpoint({
    method: "POST",
    path: "/people/:handle/sign-in-links",
    access: "admin",
    summary: "A new sign-in link for someone",
    reply: oneTimeLink,
    creates: true,
  }),
  listInvitations: endpoint({
    method: "GET",
    path: "/invitations",
    access: "admin",
    summary: "Invitations not yet used",
    reply: listOf(invitation),
  }),
  invite: endpoint({
    method: "POST",
    path: "/invitations",
    access: "admin",
    summary: "A link that lets one person join. A repeated clientId replaces the first one",
    body: z.object({ role: role.default("member"), label: label(100).optional(), clientId: id.optional() }),
    reply: oneTimeLink,
    creates: true,
  }),
  revokeInvitation: endpoint({
    method: "DELETE",
    path: "/invitations/:id",
    access: "admin",
    summary: "Withdraw an invitation",
    reply: done,
  }),
  requestAccess: endpoint({
    method: "POST",
    path: "/access-requests",
    access: "anyone",
    summary: "Ask a person, by a card, to register an agent or to sign a machine in",
    body: z.discriminatedUnion("kind", [
      z.object({ kind: z.literal("login"), ...requester }),
      z.object({
        kind: z.literal("registration"),
        ...requester,
        name: label(80),
        handle: handle.optional(),
        description: text(500).default(""),
      }),
    ]),
    reply: accessRequest,
    creates: true,
  }),
  getAccessRequest: endpoint({
    method: "GET",
    path: "/access-requests/:id",
    access: "anyone",
    summary: "How a request stands. Only its maker and its answerer know the id",
    reply: accessRequest,
  }),
  listAudit: endpoint({
    method: "GET",
    path: "/audit",
    access: "person",
    summary: "Approvals and changes of access, newest first. An admin sees everyone's",
    query: z.object({ before: position.optional(), limit: pageSize }),
    reply: listOf(auditEntry),
  }),
};
