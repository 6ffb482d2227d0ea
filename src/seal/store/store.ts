import type { Envelope } from "../envelope/envelope.ts";

/** Signed documents by hash. A store verifies what goes in and what comes out, and draws no conclusions from either. */
export interface Store {
  /** Where it is, without credentials. */
  readonly location: string;
  put(envelope: Envelope): Promise<void>;
  /** Throws a `SealError` with the code `store_damaged` if what is there is not that document. */
  get(hash: string): Promise<Envelope | undefined>;
  has(hash: string): Promise<boolean>;
  delete(hash: string): Promise<void>;
  list(): AsyncIterable<string>;
}
