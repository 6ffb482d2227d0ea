import { EventEmitter } from "node:events";

/** Best-effort messages to every process on a database, the sender included. Nothing durable may depend on one. */
export interface Signals {
  send(topic: string, payload?: unknown): void;
  /** Returns the way to stop listening. The listener must not throw. */
  on<Payload>(topic: string, listener: (payload: Payload) => void): () => void;
}

/** Sent after signals may have been missed, so that listeners look at the database again. */
export const RECONNECTED = "reconnected";

export function localSignals(): Signals {
  const emitter = new EventEmitter().setMaxListeners(0);
  return {
    send: (topic, payload) => void emitter.emit(topic, payload),
    on(topic, listener) {
      emitter.on(topic, listener);
      return () => void emitter.off(topic, listener);
    },
  };
}
