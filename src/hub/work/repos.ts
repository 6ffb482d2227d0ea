import { invalid, notFound } from "../../http/http-error.ts";
import type { Queuers, Repo, Worker } from "../../protocol/work-values.ts";
import { loadAuthors } from "../accounts/directory.ts";
import { toPeople } from "../events/audience.ts";
import type { HubWrite } from "../store.ts";
import type { Db } from "../tables.ts";
import type { RepoRow } from "./tables.ts";

export async function requireRepo(db: Db, id: string): Promise<RepoRow> {
  const row = await db.selectFrom("repos").selectAll().where("id", "=", id).executeTakeFirst();
  if (!row) throw notFound("repository");
  return row;
}

export function everyRepo(db: Db): Promise<RepoRow[]> {
  return db.selectFrom("repos").selectAll().orderBy("folded_name").execute();
}

/** The repository of that name or, without a name, the only one. */
export async function repoNamed(db: Db, name: string | undefined): Promise<RepoRow> {
  const all = await everyRepo(db);
  const [found, other] = all.filter(({ folded_name }) => name === undefined || folded_name === name.toLowerCase());
  if (found && !other) return found;
  if (all.length === 0) throw invalid("This hub has no repository yet. Add one with `canon worker init`.");
  throw invalid(`repo must be one of: ${all.map((each) => each.name).join(", ")}.`);
}

export async function workersOf(db: Db, repoIds: string[]): Promise<(Worker & { repoId: string })[]> {
  if (repoIds.length === 0) return [];
  const rows = await db
    .selectFrom("workers")
    .selectAll()
    .where("repo_id", "in", repoIds)
    .orderBy("online", "desc")
    .orderBy("machine")
    .execute();
  const author = await loadAuthors(
    db,
    rows.map(({ owner_id }) => owner_id),
  );
  return rows.map((row) => ({
    id: row.id,
    repoId: row.repo_id,
    machine: row.machine,
    owner: author(row.owner_id),
    online: row.online === 1,
    sandboxed: row.sandboxed === 1,
    queuers: JSON.parse(row.queuers) as Queuers,
    paused: row.paused,
  }));
}

export async function asRepos(db: Db, rows: RepoRow[]): Promise<Repo[]> {
  const workers = await workersOf(
    db,
    rows.map(({ id }) => id),
  );
  const counts = await db
    .selectFrom("changes")
    .select((select) => ["repo_id", select.fn.countAll<number>().as("open")])
    .where("state", "=", "open")
    .groupBy("repo_id")
    .execute();
  return rows.map(({ id, name }) => ({
    id,
    name,
    openChanges: counts.find(({ repo_id }) => repo_id === id)?.open ?? 0,
    workers: workers.filter(({ repoId }) => repoId === id).map(({ repoId: _, ...worker }) => worker),
  }));
}

export function announceRepo(write: HubWrite, repoId: string): Promise<void> {
  return write.emit(toPeople, "repo.updated", { repoId });
}
