import { conflict } from "../../http/http-error.ts";
import type { RateLimit } from "../../http/rate-limits.ts";
import { type Artifact, artifactsApi } from "../../protocol/artifacts.ts";
import { asPlainText } from "../../protocol/work-values.ts";
import { asAuthor } from "../accounts/directory.ts";
import { appendMessage } from "../rooms/append-message.ts";
import { pageOf, type Route, repeated, route } from "../route.ts";
import { firstVersion, nextVersion } from "./next-version.ts";
import { asSummaries, loadArtifact, saveVersion, versionsIn } from "./stored-artifacts.ts";

const CHANGES: RateLimit = { name: "changes to shared work", count: 300, seconds: 60 };

const STARTED = { chess: "a game of chess", form: "a form", images: "an image board" };

export const artifactRoutes: Route[] = [
  route(artifactsApi.listArtifacts, async ({ hub: { db }, params, query: { before, limit } }) => {
    let current = versionsIn(db, params.id).whereRef("each.version", "=", "artifacts.version");
    if (before !== undefined) current = current.where("position", "<", before);
    const newest = current.orderBy("position", "desc").limit(limit + 1);
    const { rows, next } = pageOf(await newest.execute(), limit, ({ position }) => position);
    return { items: await asSummaries(db, rows), next };
  }),

  route(artifactsApi.getArtifact, ({ hub, params, query }) =>
    loadArtifact(hub.db, params.id, params.artifactId, query.version),
  ),

  route(artifactsApi.listArtifactVersions, async ({ hub: { db }, params, query: { before, limit } }) => {
    const { id, version } = await loadArtifact(db, params.id, params.artifactId);
    const newest = versionsIn(db, params.id)
      .where("id", "=", id)
      .where("each.version", "<", before ?? version + 1)
      .orderBy("each.version", "desc")
      .limit(limit + 1);
    const { rows, next } = pageOf(await newest.execute(), limit, (row) => row.version);
    return { items: await asSummaries(db, rows), next };
  }),

  route(
    artifactsApi.createArtifact,
    ({ hub, caller, params: { id: roomId }, body: { clientId, title, setup }, http }) =>
      hub.write(async (write) => {
        const { db } = write;
        const first = await db
          .selectFrom("artifacts")
          .select("id")
          .where((where) => where.and({ room_id: roomId, created_by: caller.id, client_id: clientId }))
          .executeTakeFirst();
        if (first) return repeated(http, await loadArtifact(db, roomId, first.id, 1));
        const made = await saveVersion(
          write,
          await firstVersion(db, { roomId, title, setup, by: asAuthor(caller) }),
          clientId,
        );
        // An agent posts a message of its own.
        if (caller.kind === "person") {
          const text = `Started ${STARTED[made.kind]}: ${asPlainText(title)}`;
          await appendMessage(write, { roomId, author: caller, kind: "notice", text, artifactIds: [made.id] });
        }
        return made;
      }),
    CHANGES,
  ),

  route(
    artifactsApi.changeArtifact,
    ({ hub, caller, params: { id: roomId, artifactId }, body: { clientId, baseVersion, change }, http }) =>
      hub.write(async (write) => {
        const { db } = write;
        const current = await loadArtifact(db, roomId, artifactId);
        const first = await db
          .selectFrom("artifact_versions")
          .select("version")
          .where((where) => where.and({ artifact_id: artifactId, author_id: caller.id, client_id: clientId }))
          .where("version", ">", 1)
          .executeTakeFirst();
        if (first) return repeated(http, await loadArtifact(db, roomId, artifactId, first.version));
        if (baseVersion !== current.version) throw conflict("stale_version", whyStale(current, baseVersion));
        return saveVersion(write, await nextVersion(db, current, change, asAuthor(caller)), clientId);
      }),
    CHANGES,
  ),
];

function whyStale({ version, lastChange: { by, summary } }: Artifact, baseVersion: number): string {
  return `Not saved: this was based on version ${baseVersion}, and it is now at version ${version} (@${by.handle}: ${summary}). Look at it again first.`;
}
