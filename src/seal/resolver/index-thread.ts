import { Worker } from "node:worker_threads";
import { distPath } from "../../local/package.ts";
import type { IndexEngine } from "./index-engine.ts";

type Method = keyof IndexEngine;

export interface Call {
  id: number;
  method: Method;
  args: unknown[];
}

export interface Answer {
  id: number;
  value?: unknown;
  failure?: { message: string; damaged: boolean };
}

/** The index file was damaged and has been removed. Catching up again rebuilds it. */
export class IndexDamagedError extends Error {
  override name = "IndexDamagedError";
}

/** Calls an `IndexEngine` in a worker thread, which starts at the first call and again after a crash. */
export class IndexThread {
  readonly #path: string;
  readonly #waiting = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  #worker: Worker | undefined;
  #calls = 0;

  constructor(path: string) {
    this.#path = path;
  }

  call<Name extends Method>(
    method: Name,
    ...args: Parameters<IndexEngine[Name]>
  ): Promise<ReturnType<IndexEngine[Name]>> {
    this.#worker ??= this.#start();
    const id = this.#calls++;
    this.#worker.ref();
    this.#worker.postMessage({ id, method, args } satisfies Call);
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
  }

  async close(): Promise<void> {
    if (!this.#worker) return;
    await this.call("close").finally(() => this.#worker?.terminate());
  }

  #start(): Worker {
    const worker = new Worker(distPath("seal-index.js"), { workerData: this.#path, execArgv: [] });
    let cause: unknown;
    worker.on("message", ({ id, value, failure }: Answer) => {
      const caller = this.#waiting.get(id);
      this.#waiting.delete(id);
      if (this.#waiting.size === 0) worker.unref();
      if (!failure) caller?.resolve(value);
      else
        caller?.reject(
          new (failure.damaged ? IndexDamagedError : Error)(`The search index failed: ${failure.message}`),
        );
    });
    worker.on("error", (error) => {
      cause = error;
    });
    return worker.on("exit", () => {
      this.#worker = undefined;
      for (const { reject } of this.#waiting.values()) reject(new Error("The search index stopped.", { cause }));
      this.#waiting.clear();
    });
  }
}
