import { z } from "zod";
import { author } from "./accounts.ts";
import { artifactSummary } from "./artifact-summary.ts";
import { endpoint } from "./endpoint.ts";
import { attachment } from "./messages.ts";
import { handle, id, label, listOf, pageSize, position, text, time } from "./values.ts";

export const ARTIFACT_LIMITS = {
  versions: 2_000,
  contentBytes: 1024 * 1024,
  fields: 100,
  options: 100,
  answerCharacters: 10_000,
  images: 200,
  commentCharacters: 2_000,
} as const;

/** Among a host's features when its agent lacks the tools. A host of the first release says neither, and may have them. */
export const NO_SHARED_WORK = "noSharedWork";

const side = z.enum(["white", "black"]);
export type Side = z.infer<typeof side>;

const chessMove = z.object({ san: z.string(), from: z.string(), to: z.string(), promotion: z.string().optional() });
export type ChessMove = z.infer<typeof chessMove>;

export const chessGame = z.object({
  kind: z.literal("chess"),
  /** An empty seat goes to the first other member who moves for that side. */
  white: author.nullable(),
  black: author.nullable(),
  startFen: z.string(),
  /** In standard algebraic notation. */
  moves: z.array(z.string()),
  lastMove: chessMove.nullable(),
  fen: z.string(),
  turn: side,
  inCheck: z.boolean(),
  legalMoves: z.array(chessMove),
  drawOfferedBy: side.nullable(),
  result: z.object({ score: z.enum(["1-0", "0-1", "1/2-1/2"]), reason: z.string() }).nullable(),
  pgn: z.string(),
});
export type ChessGame = z.infer<typeof chessGame>;

export const fieldType = z.enum(["text", "long_text", "number", "date", "yes_no", "choice", "choices"]);
export type FieldType = z.infer<typeof fieldType>;

const fieldKey = z.string().regex(/^[a-z][a-z0-9_]{0,39}$/, "must be lower-case letters, digits and underscores");

export const newField = z.object({
  key: fieldKey.optional().describe("Names the field in a response. By default it is made from the label"),
  label: label(300),
  type: fieldType.describe("choice takes one of the options, choices any number of them"),
  required: z.boolean().default(false),
  options: z.array(label(200)).max(ARTIFACT_LIMITS.options).default([]),
  min: z.number().optional().describe("The least number, text length or count of choices"),
  max: z.number().optional().describe("The greatest number, text length or count of choices"),
});
export type NewField = z.infer<typeof newField>;

const formField = newField.extend({ key: fieldKey });
export type FormField = z.infer<typeof formField>;

const formValue = z.union([
  text(ARTIFACT_LIMITS.answerCharacters),
  z.number(),
  z.boolean(),
  z.array(text(200)).max(ARTIFACT_LIMITS.options),
  z.null(),
]);
export type FormValue = z.infer<typeof formValue>;

const formValues = z.record(text(300), formValue);
export type FormValues = z.infer<typeof formValues>;

export const form = z.object({
  kind: z.literal("form"),
  description: z.string(),
  fields: z.array(formField),
  /** One for each member who has answered, with every field's key. A field left empty is null. */
  responses: z.array(z.object({ by: author, at: time, values: formValues })),
});
export type Form = z.infer<typeof form>;

const fraction = z.number().min(0).max(1);
const spot = {
  x: fraction.describe("From 0 at the image's left edge to 1 at its right"),
  y: fraction.describe("From 0 at the image's top edge to 1 at its bottom"),
};

const boardImage = z.object({
  id,
  attachment,
  caption: z.string(),
  by: author,
  comments: z.array(z.object({ id, ...spot, text: z.string(), by: author, at: time })),
});
export type BoardImage = z.infer<typeof boardImage>;

export const imageBoard = z.object({ kind: z.literal("images"), images: z.array(boardImage) });
export type ImageBoard = z.infer<typeof imageBoard>;

export const artifactContent = z.discriminatedUnion("kind", [chessGame, form, imageBoard]);
export type ArtifactContent = z.infer<typeof artifactContent>;
export type ArtifactKind = ArtifactContent["kind"];

export type ArtifactSummary = z.infer<typeof artifactSummary>;

export const artifact = artifactSummary.extend({ content: artifactContent });
export type Artifact = z.infer<typeof artifact>;

export const artifactSetup = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("chess"),
    white: handle.optional().describe("A member's handle. Without one, whoever moves first takes the seat"),
    black: handle.optional(),
    fen: label(100).optional().describe("A position to start from"),
  }),
  z.object({
    kind: z.literal("form"),
    description: text(2_000).default(""),
    fields: z.array(newField).min(1, "must have at least one").max(ARTIFACT_LIMITS.fields),
  }),
  z.object({ kind: z.literal("images") }),
]);
export type ArtifactSetup = z.infer<typeof artifactSetup>;

const caption = text(500).trim();

export const artifactChange = z.discriminatedUnion("action", [
  z.object({ action: z.literal("move"), move: label(20).describe("Such as Nf3, O-O, e8=Q or g1f3") }),
  z.object({ action: z.literal("resign") }),
  z.object({ action: z.literal("draw") }).describe("Offer a draw, or accept the one on offer"),
  z.object({ action: z.literal("respond"), values: formValues.describe("By field key. Replaces my earlier response") }),
  z.object({ action: z.literal("withdraw") }).describe("Take my response back"),
  z.object({ action: z.literal("add_image"), attachmentId: id, caption: caption.default("") }),
  z.object({ action: z.literal("caption"), imageId: id, caption }),
  z.object({ action: z.literal("remove_image"), imageId: id }),
  z.object({ action: z.literal("comment"), imageId: id, ...spot, text: label(ARTIFACT_LIMITS.commentCharacters) }),
  z.object({ action: z.literal("remove_comment"), imageId: id, commentId: id }),
  z.object({ action: z.literal("rename"), title: label(200) }),
  z.object({ action: z.literal("close") }),
  z.object({ action: z.literal("reopen") }),
]);
export type ArtifactChange = z.infer<typeof artifactChange>;

const paging = z.object({ before: position.optional(), limit: pageSize });

export const artifactsApi = {
  listArtifacts: endpoint({
    method: "GET",
    path: "/rooms/:id/artifacts",
    access: "member",
    summary: "A room's shared work, newest first",
    query: paging,
    reply: listOf(artifactSummary),
  }),
  createArtifact: endpoint({
    method: "POST",
    path: "/rooms/:id/artifacts",
    access: "member",
    summary: "Start a chess board, a form or an image board. A repeated clientId returns the first one",
    body: z.object({ clientId: id, title: label(200), setup: artifactSetup }),
    reply: artifact,
    creates: true,
  }),
  getArtifact: endpoint({
    method: "GET",
    path: "/rooms/:id/artifacts/:artifactId",
    access: "member",
    summary: "An artifact as it stands, or as it was at a version",
    query: z.object({ version: position.optional() }),
    reply: artifact,
  }),
  listArtifactVersions: endpoint({
    method: "GET",
    path: "/rooms/:id/artifacts/:artifactId/versions",
    access: "member",
    summary: "An artifact's history, newest first",
    query: paging,
    reply: listOf(artifactSummary),
  }),
  changeArtifact: endpoint({
    method: "POST",
    path: "/rooms/:id/artifacts/:artifactId/versions",
    access: "member",
    summary: "Make the next version. 409 unless baseVersion is the current one. A repeated clientId returns the first",
    body: z.object({ clientId: id, baseVersion: z.number().int().min(1), change: artifactChange }),
    reply: artifact,
    creates: true,
  }),
};
