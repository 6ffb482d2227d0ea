import { parentPort, Worker } from "node:worker_threads";
import { distPath } from "./package.ts";

type Methods<Served> = { [Name in keyof Served]: (...args: never[]) => unknown };

interface Call {
  id: number;
  method: string;
  args: unknown[];
}

interface Answer {
  id: number;
  value?: unknown;
  failure?: { message: string; code?: string };
}

/** Calls an object that a `*.entry.ts` serves. Its thread starts at the first call, and again after a crash. */
export class Thread<Served extends Methods<Served>> {
  readonly #entry: string;
  readonly #data: unknown;
  readonly #waiting = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  #worker: Worker | undefined;
  #calls = 0;

  constructor(entry: string, data?: unknown) {
    this.#entry = entry;
    this.#data = data;
  }

  get isRunning(): boolean {
    return this.#worker !== undefined;
  }

  /** A failure keeps its `code`. */
  call<Name extends keyof Served & string>(
    method: Name,
    ...args: Parameters<Served[Name]>
  ): Promise<ReturnType<Served[Name]>> {
    this.#worker ??= this.#start();
    const id = this.#calls++;
    this.#worker.ref();
    this.#worker.postMessage({ id, method, args } satisfies Call);
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
  }

  async stop(): Promise<void> {
    await this.#worker?.terminate();
  }

  #start(): Worker {
    const resourceLimits = { maxYoungGenerationSizeMb: 12 };
    const worker = new Worker(distPath(`${this.#entry}.js`), { workerData: this.#data, execArgv: [], resourceLimits });
    let cause: unknown;
    worker.on("message", ({ id, value, failure }: Answer) => {
      const caller = this.#waiting.get(id);
      this.#waiting.delete(id);
      if (this.#waiting.size === 0) worker.unref();
      if (!failure) return caller?.resolve(value);
      caller?.reject(Object.assign(new Error(`${this.#entry} failed: ${failure.message}`), { code: failure.code }));
    });
    worker.on("error", (error) => {
      cause = error;
    });
    return worker.on("exit", () => {
      this.#worker = undefined;
      for (const { reject } of this.#waiting.values()) reject(new Error(`${this.#entry} stopped.`, { cause }));
      this.#waiting.clear();
    });
  }
}

/** The thread's own side. `served` is asked at each call, and `onFailure` hears of one before its caller does. */
export function serveCalls(served: () => object, onFailure?: (error: unknown) => void): void {
  parentPort?.on("message", ({ id, method, args }: Call) => {
    const answer: Answer = { id };
    try {
      const target = served();
      answer.value = Reflect.apply(Reflect.get(target, method), target, args);
    } catch (error) {
      const { message, code } = error as NodeJS.ErrnoException;
      answer.failure = { message, code };
      onFailure?.(error);
    }
    parentPort?.postMessage(answer);
  });
}
