import type { Insertable } from "kysely";
import { asPlainText, type PullRequest, sliceBranch } from "../../protocol/work-values.ts";
import { accountById } from "../accounts/directory.ts";
import { toPeople } from "../events/audience.ts";
import { appendMessage } from "../rooms/append-message.ts";
import { newId, now } from "../stamps.ts";
import type { HubWrite } from "../store.ts";
import { stateFrom } from "./rules.ts";
import type { ChangeRow, SliceRow, WorkTables } from "./tables.ts";
import { asSlice, changeRow, sliceRows } from "./views.ts";

type NewChange = Omit<Insertable<WorkTables["changes"]>, "id" | "state" | "created_at">;

/** Makes a change, unless its source has made one already. */
export async function addChange(write: HubWrite, fields: NewChange): Promise<{ row: ChangeRow; isNew: boolean }> {
  const first = await write.db
    .selectFrom("changes")
    .selectAll()
    .where("repo_id", "=", fields.repo_id)
    .where("source", "=", fields.source)
    .executeTakeFirst();
  if (first) return { row: first, isNew: false };
  const row = await write.db
    .insertInto("changes")
    .values({ ...fields, id: newId("change"), state: "open", created_at: now() })
    .returningAll()
    .executeTakeFirstOrThrow();
  await announceChange(write, row);
  return { row, isNew: true };
}

export function announceChange(write: HubWrite, { id, repo_id }: Pick<ChangeRow, "id" | "repo_id">): Promise<void> {
  return write.emit(toPeople, "change.updated", { repoId: repo_id, changeId: id });
}

/** A change that has slices keeps them. */
export async function cutIntoSlices(
  { db }: HubWrite,
  changeId: string,
  branch: string,
  titles: string[],
): Promise<void> {
  if ((await sliceRows(db, [changeId])).length > 0) return;
  const slices = titles.map((title, index) => ({
    change_id: changeId,
    position: index + 1,
    title,
    branch: sliceBranch(branch, index + 1),
  }));
  await db.insertInto("slices").values(slices).execute();
}

/** Stores how a slice's pull request stands, moves the change along with it, and tells the room that it came from. */
export async function recordPullRequest(
  write: HubWrite,
  slice: SliceRow,
  pullRequest: PullRequest,
  reporterId: string,
): Promise<void> {
  const { db } = write;
  const before = asSlice(slice).pullRequest;
  await updateSlice(write, slice, {
    pull_request: JSON.stringify(pullRequest),
    pull_request_state: pullRequest.state,
    ...(before?.number !== pullRequest.number && { follow_ups: 0, capped: 0 }),
  });
  const change = await changeRow(db, slice.change_id);
  const state = stateFrom((await sliceRows(db, [change.id])).map(asSlice));
  if (change.state !== "dismissed" || state === "closed")
    await db.updateTable("changes").set({ state }).where("id", "=", change.id).execute();
  await announceChange(write, change);

  if (!change.room_id || (before?.number === pullRequest.number && before.state === pullRequest.state)) return;
  const news = {
    open: pullRequest.draft ? "is open, as a draft" : "is open",
    merged: "was merged",
    closed: "was closed",
  };
  await appendMessage(write, {
    roomId: change.room_id,
    author: await accountById(db, reporterId),
    kind: "notice",
    text: `The pull request for “${asPlainText(slice.title)}” ${news[pullRequest.state]}: ${pullRequest.url}`,
  });
}

export async function updateSlice({ db }: HubWrite, slice: SliceRow, fields: Partial<SliceRow>): Promise<void> {
  await db
    .updateTable("slices")
    .set(fields)
    .where("change_id", "=", slice.change_id)
    .where("position", "=", slice.position)
    .execute();
}
