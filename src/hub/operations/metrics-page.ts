import { timingSafeEqual } from "node:crypto";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { Counter, Gauge } from "prom-client";
import { forbidden } from "../../http/http-error.ts";
import type { RateLimit } from "../../http/rate-limits.ts";
import { hashSecret } from "../../local/secrets.ts";
import { authenticate } from "../accounts/authenticate.ts";
import type { Hub } from "../hub.ts";
import type { HubContext } from "../route.ts";
import { now } from "../stamps.ts";
import { whoIsOnline } from "../streams/presence.ts";
import type { HubApp } from "../subject.ts";

const SCRAPES: RateLimit = { name: "requests for metrics", count: 120, seconds: 60 };
const LOOP_SAMPLE_MS = 100;

/** Serves Prometheus's text format at `/metrics`, and returns the way to stop. */
export function serveMetrics(hub: Hub, app: HubApp): () => void {
  const { registry } = hub.metrics;
  const loop = monitorEventLoopDelay({ resolution: LOOP_SAMPLE_MS });
  loop.enable();
  addGauges(hub, () => {
    const longest = Math.max(0, loop.max / 1e9 - LOOP_SAMPLE_MS / 1000);
    loop.reset();
    return longest;
  });
  app.get("/metrics", async (http) => {
    await requireScraper(hub, http);
    const headers = { "Content-Type": registry.contentType, "Cache-Control": "no-store" };
    return http.body(await registry.metrics(), 200, headers);
  });
  return () => void loop.disable();
}

/** The metrics token is checked without the database, so that a hub that has lost it can still say so. */
async function requireScraper(hub: Hub, http: HubContext): Promise<void> {
  const { metricsToken } = hub.options;
  const digest = (text: string): Buffer => Buffer.from(hashSecret(text));
  const given = digest(http.req.header("Authorization") ?? "");
  if (metricsToken && timingSafeEqual(given, digest(`Bearer ${metricsToken}`))) return;
  const caller = await authenticate(hub, http);
  if (caller.kind !== "person" || caller.role !== "admin") throw forbidden("Only an admin can read the metrics.");
  await hub.rateLimits.spend(SCRAPES, caller.id);
}

function addGauges({ db, streams, metrics }: Hub, longestPause: () => number): void {
  const registers = [metrics.registry];
  const gauge = (name: string, help: string, read: () => number | Promise<number>): Gauge =>
    new Gauge({
      name,
      help,
      registers,
      async collect() {
        this.set(await Promise.resolve(read()).catch(() => Number.NaN));
      },
    });
  const count = db.fn.countAll<number>().as("count");
  const counted = async (query: { execute(): Promise<{ count: number }[]> }): Promise<number> =>
    (await query.execute())[0]?.count ?? 0;

  gauge("canon_streams_open", "Event streams open on this process.", () => streams.count);
  gauge("canon_event_loop_pause_seconds", "This process's longest pause since the last scrape.", longestPause);
  gauge("process_resident_memory_bytes", "Resident memory.", () => process.memoryUsage.rss());
  gauge("process_start_time_seconds", "When the process started.", () => performance.timeOrigin / 1000);
  gauge("nodejs_heap_size_used_bytes", "Heap in use.", () => process.memoryUsage().heapUsed);
  new Counter({
    name: "process_cpu_seconds_total",
    help: "User and system processor time.",
    registers,
    collect() {
      const { user, system } = process.cpuUsage();
      this.reset();
      this.inc((user + system) / 1e6);
    },
  });

  gauge("canon_people_online", "People with a stream open on any process.", async () => (await whoIsOnline(db)).size);
  gauge("canon_hosts_online", "Agents whose host holds a lease.", () =>
    counted(db.selectFrom("hosts").select(count).where("lease_until", ">", now())),
  );
  gauge("canon_cards_open", "Cards waiting for a person.", () =>
    counted(db.selectFrom("cards").select(count).where("state", "=", "open")),
  );
  gauge("canon_notifications_queued", "Push notifications not yet sent.", () =>
    counted(db.selectFrom("push_queue").select(count)),
  );
  for (const table of ["turns", "tasks"] as const) {
    for (const state of ["queued", "running"] as const) {
      gauge(`canon_${table}_${state}`, `How many ${table} are ${state}.`, () =>
        counted(db.selectFrom(table).select(count).where("state", "=", state)),
      );
    }
  }
}
