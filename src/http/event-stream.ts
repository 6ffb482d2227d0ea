import { once } from "node:events";
import type { ServerResponse } from "node:http";

/** A reader this far behind is dropped, and resumes from its cursor. */
const MAX_UNSENT_BYTES = 4 * 1024 * 1024;

/** One server-sent event, encoded once however many readers get it. `json` holds no line break. */
export function eventFrame(type: string, json: string, id?: string): Buffer {
  return Buffer.from(`${id === undefined ? "" : `id: ${id}\n`}event: ${type}\ndata: ${json}\n\n`);
}

/** Server-sent events written straight to the socket. The route returns `RESPONSE_ALREADY_SENT`. */
export class EventStream {
  readonly #response: ServerResponse;

  constructor(response: ServerResponse) {
    this.#response = response;
    response.writeHead(200, {
      "Content-Type": "text/event-stream",
      "Cache-Control": "no-store, no-transform",
      "X-Accel-Buffering": "no",
    });
    response.flushHeaders();
  }

  get closed(): boolean {
    return this.#response.destroyed || this.#response.writableEnded;
  }

  send(frame: Buffer): void {
    if (this.closed) return;
    if (this.#response.writableLength > MAX_UNSENT_BYTES) this.#response.destroy();
    else this.#response.write(frame);
  }

  /** For a replay, which would otherwise outrun its reader. */
  async drained(): Promise<void> {
    if (this.closed || !this.#response.writableNeedDrain) return;
    const settled = new AbortController();
    await Promise.race(["drain", "close"].map((event) => once(this.#response, event, settled)));
    settled.abort();
  }

  onClose(listener: () => void): void {
    if (this.closed) listener();
    else this.#response.once("close", listener);
  }

  end(): void {
    this.#response.end();
  }
}
