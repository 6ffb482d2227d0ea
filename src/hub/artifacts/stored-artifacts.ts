import { conflict, invalid, notFound } from "../../http/http-error.ts";
import { ARTIFACT_LIMITS, type Artifact, type ArtifactSummary } from "../../protocol/artifacts.ts";
import { loadAuthors } from "../accounts/directory.ts";
import { toRoom } from "../events/audience.ts";
import type { HubWrite } from "../store.ts";
import type { Db } from "../tables.ts";

/** Every version of every artifact in a room, without its content. */
export function versionsIn(db: Db, roomId: string) {
  return db
    .selectFrom("artifacts")
    .innerJoin("artifact_versions as each", "each.artifact_id", "artifacts.id")
    .select(["position", "id", "room_id", "kind", "created_by", "created_at"])
    .select(["each.version", "author_id", "at", "summary", "title", "state", "status"])
    .where("room_id", "=", roomId);
}

type VersionRow = Awaited<ReturnType<ReturnType<typeof versionsIn>["execute"]>>[number];

export async function asSummaries(db: Db, rows: VersionRow[]): Promise<ArtifactSummary[]> {
  const author = await loadAuthors(
    db,
    rows.flatMap((row) => [row.created_by, row.author_id]),
  );
  return rows.map(({ id, kind, title, state, version, status, ...row }) => ({
    id,
    roomId: row.room_id,
    kind,
    title,
    state,
    version,
    status,
    lastChange: { by: author(row.author_id), at: row.at, summary: row.summary },
    createdBy: author(row.created_by),
    createdAt: row.created_at,
  }));
}

/** By default, as it stands now. */
export async function loadArtifact(db: Db, roomId: string, id: string, version?: number): Promise<Artifact> {
  const all = versionsIn(db, roomId).select("content").where("id", "=", id);
  const one =
    version === undefined
      ? all.whereRef("each.version", "=", "artifacts.version")
      : all.where("each.version", "=", version);
  const row = await one.executeTakeFirst();
  if (!row) throw notFound(version === undefined ? "artifact in this room" : "version of an artifact in this room");
  const [summary] = await asSummaries(db, [row]);
  return { ...(summary as ArtifactSummary), content: JSON.parse(row.content) };
}

/** Stores a version as the current one, and tells the room. */
export async function saveVersion({ db, emit }: HubWrite, artifact: Artifact, client_id: string): Promise<Artifact> {
  const { content, ...summary } = artifact;
  const { id, roomId, kind, version, title, state, status, lastChange, createdBy, createdAt } = summary;
  const json = JSON.stringify(content);
  if (Buffer.byteLength(json) > ARTIFACT_LIMITS.contentBytes) {
    throw conflict("artifact_full", `An artifact holds up to ${ARTIFACT_LIMITS.contentBytes / 1024 ** 2} MiB of text.`);
  }
  const row = { id, room_id: roomId, client_id, kind, version, created_by: createdBy.id, created_at: createdAt };
  if (version === 1) await db.insertInto("artifacts").values(row).execute();
  else await db.updateTable("artifacts").set({ version }).where("id", "=", id).execute();
  const change = { client_id, author_id: lastChange.by.id, at: lastChange.at, summary: lastChange.summary };
  await db
    .insertInto("artifact_versions")
    .values({ artifact_id: id, version, ...change, title, state, status, content: json })
    .execute();
  await emit(toRoom(roomId), "artifact.updated", summary);
  return artifact;
}

/** A message may refer only to its own room's artifacts. */
export async function requireArtifactsInRoom(db: Db, roomId: string, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  const here = await db
    .selectFrom("artifacts")
    .select("id")
    .where("room_id", "=", roomId)
    .where("id", "in", ids)
    .execute();
  const stray = ids.find((id) => !here.some((each) => each.id === id));
  if (stray) throw invalid(`${stray} is not an artifact in this room.`);
}
