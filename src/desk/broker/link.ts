import { EventEmitter } from "node:events";
import { ToolError } from "../../tools/tool.ts";
import type { Endpoint } from "../config/gateway-settings.ts";
import type { Pace } from "../pace.ts";
import type { GatewayEvents, Listen } from "./events.ts";
import { createReadOnlyApi, type ReadOnlyApi } from "./read-only-api.ts";

/** One request's view of the connection. Its listeners go when it settles. */
export interface Exchange<Result> {
  id: number;
  on: Listen;
  resolve(result: Result): void;
  reject(error: Error): void;
}

export interface Request<Result> {
  /** Names it in errors: "the account summary". */
  what: string;
  timeoutMs?: number;
  send(exchange: Exchange<Result>): void;
  /** Runs once it has settled, to end what the gateway would go on sending. */
  cancel?(id: number): void;
}

const CLIENT_ID_IN_USE = 326;
const SOCKET_FAILED = 502;
/** Delayed ticks may follow. If none do, this was the refusal. */
const NEEDS_SUBSCRIPTION = 10089;
const REQUEST_ERRORS: Record<number, string> = {
  162: "history_refused",
  200: "unknown_contract",
  321: "request_refused",
  354: "not_subscribed",
  [NEEDS_SUBSCRIPTION]: "not_subscribed",
  10168: "not_subscribed",
  10197: "competing_session",
};

/** After these the request goes on. The last four announce delayed or incomplete market data. */
function isAdvisory(code: number): boolean {
  return (code >= 2100 && code <= 2199) || [10167, NEEDS_SUBSCRIPTION, 10090, 10091].includes(code);
}

/** One connection to the gateway, from handshake to close. It never reconnects. */
export class Link {
  readonly api: ReadOnlyApi;
  readonly endpoint: Endpoint;
  readonly pace: Pace;
  accounts: string[] = [];
  serverVersion: number | null = null;
  /** The raw fields of the frame being handled. The library turns a blank number into 0, and these show the blank. */
  frame: string[] = [];
  readonly #clientId: number;
  readonly #events = new EventEmitter().setMaxListeners(0);
  #isFrameBroken = false;
  #isClosed = false;
  #lastId = 0;

  constructor(endpoint: Endpoint, clientId: number, pace: Pace) {
    this.endpoint = endpoint;
    this.pace = pace;
    this.#clientId = clientId;
    const options = { ...endpoint, clientId, maxReqPerSec: pace.messagesPerSecond };
    this.api = createReadOnlyApi(options, (name, args) => this.#receive(name, args));
    this.on("error", () => {});
    this.on("server", (version) => (this.serverVersion = version));
    this.on("managedAccounts", (list) => (this.accounts = list.split(",").filter(Boolean)));
    this.on("disconnected", () => (this.#isClosed = true));
  }

  /** Resolves once the gateway has accepted this client, which is later than the library's `connected`. */
  async open(): Promise<void> {
    const where = `${this.endpoint.host}:${this.endpoint.port}`;
    try {
      await this.request<void>({
        what: `the handshake at ${where}. Check that it is logged in, and accept any prompt it shows. Client id ${this.#clientId} may also still be in use, by another program or a connection that has just dropped: wait a minute, or run \`canary config set client_id N\``,
        timeoutMs: this.pace.handshakeMs,
        send: ({ on, resolve, reject }) => {
          let isAccepted = false;
          const check = (): unknown => isAccepted && this.accounts.length > 0 && resolve();
          on("managedAccounts", check);
          on("nextValidId", () => {
            isAccepted = true;
            check();
          });
          on("info", (_, code) => {
            if (code !== CLIENT_ID_IN_USE) return;
            const fix = "Close the other program, or run `canary config set client_id N`.";
            reject(new ToolError("client_id_in_use", `Client id ${this.#clientId} is in use at ${where}. ${fix}`));
          });
          on("error", ({ message }, code) => {
            if (code !== SOCKET_FAILED) return;
            const fix = "Start IB Gateway or TWS with its API enabled.";
            reject(new ToolError("gateway_unavailable", `No gateway answers at ${where} (${message}). ${fix}`));
          });
          this.api.connect();
        },
      });
    } catch (error) {
      this.close();
      throw error;
    }
  }

  nextId(): number {
    return ++this.#lastId;
  }

  /** Returns the function that stops listening. */
  on<Name extends keyof GatewayEvents>(name: Name, listener: (...args: GatewayEvents[Name]) => void): () => void {
    this.#events.on(name, listener as never);
    return () => this.#events.off(name, listener as never);
  }

  /** Ends in the reply, or in a named error: refused, disconnected or silent. */
  request<Result>({ what, timeoutMs = this.pace.requestMs, send, cancel }: Request<Result>): Promise<Result> {
    const id = this.nextId();
    const undo: (() => void)[] = [];
    const on: Listen = (name, listener) => undo.push(this.on(name, listener));
    const dropped = (): Error => new ToolError("gateway_disconnected", `The gateway hung up during ${what}.`);
    return new Promise<Result>((resolve, reject) => {
      if (this.#isClosed) return reject(dropped());
      const silence = `The gateway was silent for ${timeoutMs / 1000} s during ${what}.`;
      let refusal: ToolError | undefined;
      const timer = setTimeout(() => reject(refusal ?? new ToolError("gateway_silent", silence)), timeoutMs);
      undo.push(() => clearTimeout(timer));
      on("disconnected", () => reject(dropped()));
      on("error", ({ message }, code, requestId) => {
        if (requestId !== id) return;
        const text = `The gateway refused ${what} (${code}: ${message.slice(0, 200)})`;
        const error = new ToolError(REQUEST_ERRORS[code] ?? "gateway_error", text);
        if (code === NEEDS_SUBSCRIPTION) refusal = error;
        if (!isAdvisory(code)) reject(error);
      });
      send({ id, on, resolve, reject });
    }).finally(() => {
      for (const step of undo) step();
      if (!this.#isClosed) cancel?.(id);
    });
  }

  close(): void {
    if (this.#isClosed) return;
    this.api.disconnect();
    this.#events.emit("disconnected");
  }

  #receive(name: string, args: unknown[]): void {
    if (this.#isClosed) return;
    if (name === "received") {
      this.frame = args[0] as string[];
      this.#isFrameBroken = false;
    } else if (name === "error" && /^(Decoding|Underrun) error/.test((args[0] as Error).message)) {
      // The library goes on to emit whatever it had read of the frame.
      this.#isFrameBroken = true;
      this.#events.emit("undecodable", this.frame);
    } else if (!this.#isFrameBroken || name === "disconnected" || name === "error") {
      this.#events.emit(name, ...args);
    }
  }
}
