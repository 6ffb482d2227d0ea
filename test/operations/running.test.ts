import { readdirSync } from "node:fs";
import { join } from "node:path";
import { sql } from "kysely";
import { describe, expect, test, vi } from "vitest";
import { api } from "../../src/client/index.ts";
import { notFound } from "../../src/http/http-error.ts";
import { pruneEvents } from "../../src/hub/events/log.ts";
import { dropWhatHasExpired } from "../../src/hub/operations/retention.ts";
import { collectUnsentFiles } from "../../src/hub/rooms/unsent-files.ts";
import { hashSecret } from "../../src/local/secrets.ts";
import { dialects } from "../harness/databases.ts";
import { registerAgent, testHub } from "../harness/hub.ts";
import { as, send } from "../hub/raw.ts";
import { picture } from "../shared-work/picture.ts";
import { change, create } from "../shared-work/work.ts";

const LONG_AGO = "2000-01-01T00:00:00.000Z";
const METRICS_TOKEN = "a-token-for-the-scraper";

describe.each(dialects)("on %s", (dialect) => {
  test("metrics go to an admin or the metrics token, which opens nothing else", async () => {
    const server = await testHub(dialect, { metricsToken: METRICS_TOKEN });
    const [admin, guest] = [await server.person("admin"), await server.person("guest")];
    const agent = await registerAgent(admin);
    const room = await admin.createRoom([agent]);
    await admin.say(room, "Hello");
    await admin.listen();
    await send(server.url, "GET", "/api/made-up-path");
    const scrape = (who, path = "/metrics") => send(server.url, "GET", path, { headers: who && as(who) });
    const askers = [undefined, { token: "wrong" }, guest, agent, admin];
    expect(await Promise.all(askers.map(async (who) => (await scrape(who)).status))).toEqual([401, 401, 403, 403, 200]);
    expect((await scrape({ token: METRICS_TOKEN }, "me")).status).toBe(401);

    const { text } = await scrape({ token: METRICS_TOKEN });
    expect(text.split("\n")).toEqual(
      expect.arrayContaining([
        'canon_requests_total{route="POST /api/v1/rooms/:id/messages",status="201"} 1',
        'canon_requests_total{route="GET /metrics",status="403"} 2',
        "canon_streams_open 1",
        "canon_turns_queued 1",
      ]),
    );
    expect(text).not.toMatch(/made-up|room_|NaN/);
  });

  test("old codes, audit entries and strangers' requests go, and the event log keeps only its newest", async () => {
    const server = await testHub(dialect);
    const { hub } = server;
    const owner = await server.person("owner");
    await registerAgent(owner);
    await owner.call(api.createPairing);
    const body = { kind: "login", machine: "a stranger's", tokenHash: hashSecret("theirs") };
    const { id } = await owner.call(api.requestAccess, { body });
    await hub.write(async ({ db }) => {
      await db.updateTable("cards").set({ expires_at: LONG_AGO }).execute();
      await db.updateTable("cards").set({ state: "expired" }).where("id", "=", id).execute();
      for (const [table, column] of Object.entries({ one_time_codes: "expires_at", audit: "at" })) {
        await db.updateTable(table).set(column, LONG_AGO).execute();
      }
    });
    await server.signInLink("owner");
    await hub.write(({ db }) => dropWhatHasExpired(db).then(() => pruneEvents(db, LONG_AGO, 2)));
    const count = async (table) => (await hub.db.selectFrom(table).selectAll().execute()).length;
    const tables = ["cards", "access_requests", "one_time_codes", "audit", "events"];
    expect(await Promise.all(tables.map(count))).toEqual([1, 1, 1, 1, 2]);
  });

  test("an upload that was never sent goes, its row before its bytes, and no other file does", async () => {
    const server = await testHub(dialect);
    const [{ hub }, second] = [server, await server.again({ port: 0 })];
    const owner = await server.person("owner");
    const room = await owner.createRoom([]);
    const bytes = await picture();
    const upload = () => owner.upload(room, "a.png", bytes);
    const [sent, pinned, unsent] = [await upload(), await upload(), await upload()];
    await owner.say(room, "", { attachmentIds: [sent.id] });
    await change(owner, await create(owner, room, { kind: "images" }), {
      action: "add_image",
      attachmentId: pinned.id,
    });
    await expect(owner.say(room, "", { attachmentIds: [unsent.id, "file_0"] })).rejects.toThrow("file_0");
    const { put } = hub.blobs;
    vi.spyOn(hub.blobs, "put").mockImplementationOnce((...file) =>
      put(...file).then(() => Promise.reject(notFound("way on"))),
    );
    await expect(upload()).rejects.toThrow("way on");
    await hub.blobs.put("attachments/another-hubs", bytes);

    async function filesAfter(days) {
      const clock = vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + days * 24 * 3600_000 });
      await Promise.all([collectUnsentFiles(hub), collectUnsentFiles(second.hub)]).finally(() => clock.useRealTimers());
      const rows = await hub.db.selectFrom("attachments").select("id").execute();
      return { rows: rows.length, blobs: readdirSync(join(hub.directory, "blobs/attachments")).sort() };
    }
    expect(await filesAfter(6.9)).toMatchObject({ rows: 3, blobs: { length: 5 } });
    expect(await filesAfter(30)).toMatchObject({ rows: 2, blobs: { length: 5 } });
    await expect(owner.say(room, "", { attachmentIds: [unsent.id] })).rejects.toThrow("Upload it there first");
    expect(await filesAfter(30.9)).toMatchObject({ rows: 2, blobs: { length: 5 } });
    expect(await filesAfter(31.1)).toEqual({ rows: 2, blobs: ["another-hubs", sent.id, pinned.id].sort() });
    expect(await hub.db.selectFrom("unsent_files").selectAll().execute()).toEqual([]);
  });
});

test.skipIf(!dialects.includes("postgres"))(
  "a commit that PostgreSQL refuses for space is not acknowledged",
  async () => {
    const server = await testHub("postgres");
    const owner = await server.person("owner");
    const room = await owner.createRoom([]);
    await sql`create function refuse() returns trigger language plpgsql as 'begin raise disk_full; end';
    create constraint trigger at_commit after insert on messages initially deferred
    for each row execute function refuse()`.execute(server.hub.db);
    await expect(owner.say(room, "Lost")).rejects.toMatchObject({ status: 507 });
    expect(await owner.messages(room)).toEqual([]);
  },
);
