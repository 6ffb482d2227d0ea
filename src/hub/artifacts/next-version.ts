import { conflict, invalid } from "../../http/http-error.ts";
import type { Author } from "../../protocol/accounts.ts";
import {
  ARTIFACT_LIMITS,
  type Artifact,
  type ArtifactChange,
  type ArtifactContent,
  type ArtifactSetup,
} from "../../protocol/artifacts.ts";
import { asAuthor } from "../accounts/directory.ts";
import { keepAttachments } from "../rooms/attachments.ts";
import { membersOf } from "../rooms/membership.ts";
import { newId, now } from "../stamps.ts";
import type { Db } from "../tables.ts";
import { changeGame, gameStatus, newGame } from "./chess.ts";
import { pgnOf } from "./chess-notation.ts";
import { changeForm, formStatus, newForm } from "./form.ts";
import { addImage, boardStatus, changeBoard } from "./image-board.ts";
import type { Changed, Occasion } from "./rules.ts";

export async function firstVersion(
  db: Db,
  { roomId, title, setup, by }: { roomId: string; title: string; setup: ArtifactSetup; by: Author },
): Promise<Artifact> {
  const at = now();
  return withDerived({
    id: newId("art"),
    roomId,
    kind: setup.kind,
    title,
    state: "open",
    version: 1,
    lastChange: { by, at, summary: "Started it" },
    createdBy: by,
    createdAt: at,
    content: await newContent(db, roomId, setup),
  });
}

export async function nextVersion(db: Db, before: Artifact, change: ArtifactChange, by: Author): Promise<Artifact> {
  if (before.state === "closed" && change.action !== "reopen") {
    throw conflict("artifact_closed", `"${before.title}" is closed. Reopen it to change it.`);
  }
  if (before.version >= ARTIFACT_LIMITS.versions && change.action !== "close") {
    throw conflict("artifact_full", `An artifact takes up to ${ARTIFACT_LIMITS.versions} changes. Start another.`);
  }
  const occasion = { by, at: now(), version: before.version + 1, makerId: before.createdBy.id };
  const { summary, ...changed } = await apply(db, before, change, occasion);
  return withDerived({
    ...before,
    ...changed,
    version: occasion.version,
    lastChange: { by, at: occasion.at, summary },
  });
}

async function newContent(db: Db, roomId: string, setup: ArtifactSetup): Promise<ArtifactContent> {
  if (setup.kind === "images") return { kind: "images", images: [] };
  if (setup.kind === "form") return newForm(setup.description, setup.fields);
  const members = await membersOf(db, [roomId]);
  const seat = (handle: string | undefined): Author | null => {
    if (handle === undefined) return null;
    const member = members.find((each) => each.handle === handle);
    if (!member) throw invalid(`@${handle} is not in this room, so cannot play.`);
    return asAuthor(member);
  };
  return newGame(seat(setup.white), seat(setup.black), setup.fen);
}

async function apply(
  db: Db,
  { content, roomId, state }: Artifact,
  change: ArtifactChange,
  occasion: Occasion,
): Promise<Changed<ArtifactContent> & Partial<Pick<Artifact, "title" | "state">>> {
  if (change.action === "rename") return { content, title: change.title, summary: "Renamed it" };
  if (change.action === "close") return { content, state: "closed", summary: "Closed it" };
  if (change.action === "reopen") {
    if (state === "open") throw conflict("artifact_open", "It is already open.");
    return { content, state: "open", summary: "Reopened it" };
  }
  if (content.kind === "chess") return changeGame(content, change, occasion);
  if (content.kind === "form") return changeForm(content, change, occasion);
  const [file] = change.action === "add_image" ? await keepAttachments(db, roomId, [change.attachmentId]) : [];
  if (file && change.action === "add_image") return addImage(content, file, change.caption, occasion);
  return changeBoard(content, change, occasion);
}

function withDerived(artifact: Omit<Artifact, "status">): Artifact {
  const { content, title, createdAt } = artifact;
  if (content.kind === "form") return { ...artifact, status: formStatus(content) };
  if (content.kind === "images") return { ...artifact, status: boardStatus(content) };
  return { ...artifact, status: gameStatus(content), content: { ...content, pgn: pgnOf(content, title, createdAt) } };
}
