import type { Socket } from "node:net";
import { version } from "../../local/package.ts";
import { ToolError } from "../../tools/tool.ts";
import { type DeskPaths, deskPaths } from "../paths.ts";
import { DEMO_BOOK_CHANGED, demoBookOf } from "./demo-book.ts";
import { dial } from "./dial.ts";
import { type Request, readLine, replySchema } from "./messages.ts";

const SIMULATED = "Simulated data from the demo. None of it describes a real account or market.";

/** Fifty histories, four at a time, can each take their full 15 seconds. */
const REPLY_TIMEOUT_MS = 240_000;

/** Dials the daemon anew for each call, and starts it if need be. */
export class DeskClient {
  readonly paths: DeskPaths;
  readonly env: NodeJS.ProcessEnv;
  readonly isDemo: boolean;

  constructor(env: NodeJS.ProcessEnv, isDemo = false) {
    this.paths = deskPaths(env, isDemo);
    this.env = env;
    this.isDemo = isDemo;
  }

  async call(method: string, input: unknown, signal?: AbortSignal): Promise<object> {
    const book = this.isDemo ? (demoBookOf(this.env)?.stamp ?? "") : undefined;
    try {
      // A daemon on its way out can hang up without answering. Every method is safe to send again.
      for (let tries = 0; tries < 2; tries++) {
        const socket =
          (await dial(this.paths.socket)) ??
          (await (await import("./lifecycle.ts")).startDaemon(this.paths, this.env, this.isDemo));
        const result = await this.#exchange(socket, { method, input, book }, signal).catch(async (error: unknown) => {
          if (tries > 0 || !isForAnotherBook(error)) throw error;
          // The demo has nothing to lose, so it starts again on the caller's book.
          await (await import("./lifecycle.ts")).stopDaemon(this.paths);
        });
        if (result) return this.labelled(result);
      }
      throw new ToolError("daemon_unavailable", `The daemon hung up without answering. See ${this.paths.log}.`);
    } catch (error) {
      throw this.isDemo && error instanceof ToolError
        ? new ToolError(error.code, `${error.message} (Simulated.)`)
        : error;
    }
  }

  /** Gives nothing if no daemon is running. */
  async callIfRunning(method: string): Promise<object | undefined> {
    const socket = await dial(this.paths.socket);
    return socket && this.#exchange(socket, { method, input: {} });
  }

  labelled(result: object): object {
    return this.isDemo ? { simulated: true, notice: SIMULATED, ...result } : result;
  }

  async #exchange(socket: Socket, call: Omit<Request, "version">, signal?: AbortSignal): Promise<object | undefined> {
    const request: Request = {
      version,
      gateway: (!this.isDemo && this.env.CANARY_GATEWAY) || undefined,
      ...call,
    };
    const deadline = AbortSignal.timeout(REPLY_TIMEOUT_MS);
    const hangUp = (): void => void socket.destroy();
    for (const reason of [deadline, signal]) reason?.addEventListener("abort", hangUp);
    socket.write(`${JSON.stringify(request)}\n`);
    const line = await readLine(socket);
    hangUp();
    signal?.throwIfAborted();
    if (deadline.aborted) throw new ToolError("daemon_silent", "The daemon did not answer. Run `canary restart`.");
    const reply = line === undefined ? undefined : replySchema.parse(JSON.parse(line));
    if (reply && "error" in reply) throw new ToolError(reply.error.code, reply.error.message);
    return reply?.result;
  }
}

function isForAnotherBook(error: unknown): boolean {
  return error instanceof ToolError && error.code === DEMO_BOOK_CHANGED;
}
