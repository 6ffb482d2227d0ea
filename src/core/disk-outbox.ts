import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { z } from "zod";
import { untilAnswered } from "../client/retry.ts";
import { readJsonFile, writeJsonFile } from "../local/json-file.ts";
import type { Log } from "../local/log.ts";

/** Writes to the hub that must outlive the process. Each is a file from before it is sent until the hub has it. */
export class DiskOutbox<Entry> {
  readonly #folder: string;
  readonly #schema: z.ZodType<Entry>;
  readonly #log: Log;

  constructor(folder: string, schema: z.ZodType<Entry>, log: Log) {
    this.#folder = folder;
    this.#schema = schema;
    this.#log = log;
  }

  path(key: string): string {
    return join(this.#folder, `${encodeURIComponent(key)}.json`);
  }

  /** Those that no process has delivered. */
  async left(): Promise<Entry[]> {
    const entries: Entry[] = [];
    for (const name of (await readdir(this.#folder)).filter((each) => each.endsWith(".json"))) {
      const entry = await readJsonFile(join(this.#folder, name), this.#schema).catch((err: unknown) => {
        this.#log.warn({ err }, "Something saved for the hub cannot be read, and stays where it is");
      });
      if (entry) entries.push(entry);
    }
    return entries;
  }

  /** Never rejects, since a full disk must not keep it from being sent. */
  save(key: string, entry: Entry): Promise<void> {
    return writeJsonFile(this.path(key), entry).catch((err: unknown) => {
      this.#log.error({ err }, "Something for the hub could not be saved, so it is sent unsaved");
    });
  }

  /** Repeats the call until the hub takes it. If the hub refuses, or `signal` gives up, the entry stays saved. */
  async send<T>(key: string, call: () => Promise<T>, signal: AbortSignal): Promise<T> {
    const reply = await untilAnswered(call, signal);
    await this.discard(key);
    return reply;
  }

  discard(key: string): Promise<void> {
    return rm(this.path(key), { force: true });
  }
}
