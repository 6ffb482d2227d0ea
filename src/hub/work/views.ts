import { notFound } from "../../http/http-error.ts";
import { CHANGED_NOTHING, type Change, type Feature, type Slice, type Task } from "../../protocol/work-values.ts";
import { loadAuthors } from "../accounts/directory.ts";
import type { Db } from "../tables.ts";
import type { ChangeRow, FeatureRow, SliceRow, TaskRow } from "./tables.ts";

export async function taskRow(db: Db, id: string): Promise<TaskRow> {
  return found(await db.selectFrom("tasks").selectAll().where("id", "=", id).executeTakeFirst(), "task");
}

export async function changeRow(db: Db, id: string): Promise<ChangeRow> {
  return found(await db.selectFrom("changes").selectAll().where("id", "=", id).executeTakeFirst(), "change");
}

export async function featureRow(db: Db, id: string): Promise<FeatureRow> {
  return found(await db.selectFrom("features").selectAll().where("id", "=", id).executeTakeFirst(), "feature");
}

export async function sliceRows(db: Db, changeIds: (string | null)[]): Promise<SliceRow[]> {
  const ids = changeIds.filter((id) => id !== null);
  if (ids.length === 0) return [];
  return db.selectFrom("slices").selectAll().where("change_id", "in", ids).orderBy("position").execute();
}

export async function sliceRow(db: Db, changeId: string | null, position: string | number): Promise<SliceRow> {
  const slices = await sliceRows(db, [changeId]);
  return found(slices[Number(position) - 1], "slice");
}

export function asSlice(row: SliceRow): Slice {
  return {
    position: row.position,
    title: row.title,
    branch: row.branch,
    pullRequest: JSON.parse(row.pull_request ?? "null") as Slice["pullRequest"],
    checks: JSON.parse(row.checks) as Slice["checks"],
    followUps: row.follow_ups,
    capped: row.capped === 1,
  };
}

export function asFeature(row: Omit<FeatureRow, "guide" | "discovered_as">): Feature {
  const { id, repo_id: repoId, area, name, summary, state, scanned_commit, scanned_at } = row;
  const paths = JSON.parse(row.paths) as string[];
  return { id, repoId, area, name, summary, paths, state, scannedCommit: scanned_commit, scannedAt: scanned_at };
}

export async function featuresOf(db: Db, repoId: string): Promise<Feature[]> {
  const rows = await db
    .selectFrom("features")
    .select(["id", "repo_id", "area", "name", "summary", "paths", "state", "scanned_commit", "scanned_at"])
    .where("repo_id", "=", repoId)
    .execute();
  return rows.map(asFeature).sort((a, b) => a.area.localeCompare(b.area) || a.name.localeCompare(b.name));
}

export async function asTasks(db: Db, rows: TaskRow[]): Promise<Task[]> {
  const slices = await sliceRows(
    db,
    rows.map(({ change_id }) => change_id),
  );
  const asked = await peopleAsked(db, rows);
  const people = rows.flatMap((row) => [row.queued_by, row.worker_owner_id, row.cancelled_by]);
  const author = await loadAuthors(db, [...people, ...asked.values()]);
  return rows.map((row) => {
    const { worker_id, machine, worker_owner_id } = row;
    const waitingFor = asked.get(row.id);
    return {
      id: row.id,
      repoId: row.repo_id,
      kind: row.kind,
      changeId: row.change_id,
      featureId: row.feature_id,
      title: row.title,
      state: row.state,
      branch: row.branch,
      pullRequests: slices.flatMap((each) => (each.change_id === row.change_id && asSlice(each).pullRequest) || []),
      error: row.error,
      checks: JSON.parse(row.checks) as Task["checks"],
      unchanged: row.error === CHANGED_NOTHING,
      requeuedAs: row.requeued_as,
      queuedBy: author(row.queued_by),
      worker:
        worker_id && machine && worker_owner_id ? { id: worker_id, machine, owner: author(worker_owner_id) } : null,
      cancelRequested: row.cancel_requested === 1,
      cancelledBy: row.cancelled_by && row.state !== "succeeded" ? author(row.cancelled_by) : null,
      waitingFor: waitingFor ? author(waitingFor) : null,
      costUsd: row.cost_usd,
      documents: JSON.parse(row.documents) as Task["documents"],
      createdAt: row.created_at,
      startedAt: row.started_at,
      endedAt: row.ended_at,
    };
  });
}

export async function asTask(db: Db, row: TaskRow): Promise<Task> {
  return (await asTasks(db, [row]))[0] as Task;
}

export async function asChanges(db: Db, rows: ChangeRow[]): Promise<Change[]> {
  const taskIds = rows.flatMap(({ last_task_id }) => last_task_id ?? []);
  const newest = db.selectFrom("tasks").selectAll().where("id", "in", taskIds);
  const tasks = await asTasks(db, taskIds.length > 0 ? await newest.execute() : []);
  const slices = await sliceRows(
    db,
    rows.map(({ id }) => id),
  );
  const author = await loadAuthors(
    db,
    rows.map(({ author_id }) => author_id),
  );
  return rows.map((row) => ({
    id: row.id,
    repoId: row.repo_id,
    kind: row.kind,
    title: row.title,
    body: row.body,
    state: row.state,
    author: author(row.author_id),
    origin: row.origin,
    featureId: row.feature_id,
    issueNumber: row.issue_number,
    slices: slices.filter(({ change_id }) => change_id === row.id).map(asSlice),
    task: tasks.find(({ id }) => id === row.last_task_id) ?? null,
    createdAt: row.created_at,
  }));
}

export async function changeById(db: Db, id: string): Promise<Change> {
  return (await asChanges(db, [await changeRow(db, id)]))[0] as Change;
}

async function peopleAsked(db: Db, tasks: TaskRow[]): Promise<Map<string, string>> {
  const running = tasks.filter(({ state }) => state === "running").map(({ id }) => id);
  if (running.length === 0) return new Map();
  const open = await db
    .selectFrom("task_cards")
    .innerJoin("cards", "cards.id", "card_id")
    .select(["task_id", "answerer_id"])
    .where("task_id", "in", running)
    .where("state", "=", "open")
    .execute();
  return new Map(open.map(({ task_id, answerer_id }) => [task_id, answerer_id]));
}

function found<Row>(row: Row | undefined, what: string): Row {
  if (!row) throw notFound(what);
  return row;
}
