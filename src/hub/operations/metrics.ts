import { Counter, Histogram, Registry } from "prom-client";
import type { CommitWatcher } from "../../storage/grouped-writer.ts";

const SECONDS = [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10];

/** What this process counts as it works. No label holds anything that a caller chose. */
export class Metrics {
  readonly registry = new Registry();
  readonly #requests = new Counter({
    name: "canon_requests_total",
    help: "Requests answered, by route and status.",
    labelNames: ["route", "status"],
    registers: [this.registry],
  });
  readonly #requestSeconds = new Histogram({
    name: "canon_request_duration_seconds",
    help: "Time until the answer to a request began.",
    buckets: SECONDS,
    registers: [this.registry],
  });
  readonly #commitSeconds = new Histogram({
    name: "canon_commit_duration_seconds",
    help: "Time to run and commit one group of writes.",
    buckets: SECONDS,
    registers: [this.registry],
  });
  readonly #writes = new Counter({
    name: "canon_writes_total",
    help: "Writes, by whether their group was committed.",
    labelNames: ["commit"],
    registers: [this.registry],
  });

  noteRequest(route: string, status: number, seconds: number): void {
    this.#requests.inc({ route, status });
    this.#requestSeconds.observe(seconds);
  }

  readonly noteCommit: CommitWatcher = ({ writes, seconds, failed }) => {
    this.#writes.inc({ commit: failed ? "failed" : "done" }, writes);
    this.#commitSeconds.observe(seconds);
  };
}
