import { z } from "zod";
import { hostMethod } from "./host-method.ts";
import { done, id, listOf, text } from "./values.ts";

const AGENT = "/rooms/:id/agents/:handle";

const path = text(4_096).describe("From the room's directory");
const scope = id.describe("uncommitted, branch, or a turn's id");
const revision = id.optional().describe("Of a list of changes, to read what it named even if the files have moved on");
const once = z.object({ clientId: id.optional() });

export const changedFile = z.object({
  path: z.string(),
  oldPath: z.string().optional(),
  status: z.enum(["added", "modified", "deleted", "renamed"]),
  added: z.number(),
  removed: z.number(),
  /** Changes whenever its diff does. */
  version: z.string(),
  /** Why it has no lines: `unread` is too large or unreadable, and `denied` is named by a deny rule. */
  opaque: z.enum(["binary", "unread", "repository", "denied"]).optional(),
  /** A merge has left it unresolved. */
  conflicted: z.boolean().optional(),
});
export type ChangedFile = z.infer<typeof changedFile>;

export const changes = z.object({
  /** Names these exact changes. A commit quotes that of `uncommitted`. */
  revision: z.string(),
  files: z.array(changedFile),
  branch: z.string().optional(),
  /** For `branch`, what it is compared with. */
  base: z.string().optional(),
});
export type Changes = z.infer<typeof changes>;

export const fileContent = z.object({
  /** Empty for an image or another binary file. */
  text: z.string(),
  truncated: z.boolean(),
  bytes: z.number(),
  binary: z.boolean().optional(),
  image: z.object({ type: z.enum(["png", "jpeg", "gif", "webp", "avif"]), base64: z.base64() }).optional(),
});
export type FileContent = z.infer<typeof fileContent>;

export const undoPlan = z.object({
  /** Names this plan. An undo that quotes it does nothing else. */
  revision: z.string(),
  /** The turn and those after it. */
  turnIds: z.array(z.string()),
  files: z.array(z.object({ path: z.string(), action: z.enum(["revert", "recreate", "remove"]) })),
  /** Changed since by something else. While there are any, the undo is refused. */
  conflicts: z.array(z.string()),
  /** Changed by these turns and left as they are: too large to have been kept, or moved in from where no snapshot sees. */
  unkept: z.array(z.string()),
});
export type UndoPlan = z.infer<typeof undoPlan>;

export const reviewMethods = {
  getChanges: hostMethod({
    method: "GET",
    path: `${AGENT}/changes`,
    callers: "shared",
    writes: false,
    summary: "Every file that a turn changed, that is uncommitted, or that differs from the branch's base",
    query: z.object({ scope: scope.default("uncommitted") }),
    reply: changes,
  }),
  getChangedFile: hostMethod({
    method: "GET",
    path: `${AGENT}/changes/file`,
    callers: "shared",
    writes: false,
    summary: "One changed file's unified diff",
    query: z.object({ scope: scope.default("uncommitted"), path, revision }),
    reply: z.object({ patch: z.string(), truncated: z.boolean() }),
  }),
  getChangedContent: hostMethod({
    method: "GET",
    path: `${AGENT}/changes/content`,
    callers: "shared",
    writes: false,
    summary: "A changed file as it was before or after. Anyone but the owner gets only images",
    query: z.object({ scope, path, revision, side: z.enum(["before", "after"]) }),
    reply: fileContent,
  }),
  discardFile: hostMethod({
    method: "POST",
    path: `${AGENT}/discards`,
    callers: "owner",
    writes: true,
    summary:
      "Take back one file's uncommitted change, or what one turn did to it, if it is still the version that I saw",
    body: once.extend({ scope, path, version: id }),
    reply: z.object({ id }),
    audit: (_, who) => ({ action: "work.discarded", summary: `Discarded a file's change in the work of ${who}` }),
  }),
  restoreDiscarded: hostMethod({
    method: "POST",
    path: `${AGENT}/discards/:discardId/undo`,
    callers: "owner",
    writes: true,
    summary: "Bring back a change that I discarded",
    body: once,
    reply: done,
  }),
  planUndo: hostMethod({
    method: "GET",
    path: "/turns/:id/undo",
    callers: "owner",
    writes: false,
    summary: "What undoing this turn and those after it would change",
    reply: undoPlan,
  }),
  undoTurn: hostMethod({
    method: "POST",
    path: "/turns/:id/undo",
    callers: "owner",
    writes: true,
    summary: "Take files and conversation back to before this turn. 409 names the files that were changed since",
    body: once.extend({ revision: id.optional() }),
    reply: undoPlan,
    audit: ({ turnIds }, who) => ({ action: "work.undone", summary: `Undid ${turnIds.length} of the turns of ${who}` }),
  }),
  redoTurn: hostMethod({
    method: "POST",
    path: "/turns/:id/redo",
    callers: "owner",
    writes: true,
    summary: "Take back the undo of this turn, until the next turn runs",
    body: once,
    reply: z.object({ turnIds: z.array(z.string()) }),
    audit: ({ turnIds }, who) => ({ action: "work.redone", summary: `Redid ${turnIds.length} of the turns of ${who}` }),
  }),
  findFiles: hostMethod({
    method: "GET",
    path: `${AGENT}/files`,
    callers: "owner",
    writes: false,
    summary: "The paths in the room's directory that best match some letters, ignored files aside",
    query: z.object({ query: text(300).default("") }),
    reply: listOf(z.object({ path: z.string() })),
  }),
  listFolder: hostMethod({
    method: "GET",
    path: `${AGENT}/folder`,
    callers: "owner",
    writes: false,
    summary: "What is in one folder of the room's directory",
    query: z.object({ path: path.default("") }),
    reply: z.object({ entries: z.array(z.object({ name: z.string(), folder: z.boolean() })), truncated: z.boolean() }),
  }),
  readFile: hostMethod({
    method: "GET",
    path: `${AGENT}/file`,
    callers: "owner",
    writes: false,
    summary: "One file of the room's directory",
    query: z.object({ path }),
    reply: fileContent,
  }),
};
