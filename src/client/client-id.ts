/** An id for a write that may be retried. Browsers withhold `crypto.randomUUID` over plain HTTP, but not this. */
export function newClientId(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
