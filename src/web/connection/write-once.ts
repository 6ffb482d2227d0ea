import { newClientId } from "../../client/client-id.ts";
import { HubError } from "../../client/hub-error.ts";

export interface Write<Input, Result> {
  send(input: Input, clientId: string): Promise<Result>;
  /**
   * After a try that was never confirmed, `made` may be what that try asked for, and `input` may have been edited
   * since. Resolves to a result that agrees with `input`, or to nothing if `input` is still to be sent as a new write.
   */
  reconcile?(made: Result, input: Input): Promise<Result | undefined> | Result | undefined;
}

/** Where the id of an unconfirmed try is kept. */
export interface IdKeeper {
  read(): string | undefined;
  keep(clientId: string | undefined): void;
}

/** However often it is tried and its reply is lost, a write is made once, and says what was sent last. */
export async function writeOnce<Input, Result>(
  write: Write<Input, Result>,
  input: Input,
  id: IdKeeper,
): Promise<Result> {
  const earlier = id.read();
  if (earlier) {
    const made = await write.send(input, earlier);
    const agreed = write.reconcile ? await write.reconcile(made, input) : made;
    if (agreed !== undefined) return agreed;
  }
  const clientId = newClientId();
  id.keep(clientId);
  return write.send(input, clientId).catch((error: unknown) => {
    if (!mayHaveArrived(error)) id.keep(undefined);
    throw error;
  });
}

export function mayHaveArrived(error: unknown): boolean {
  return error instanceof HubError && (error.status === 0 || error.status >= 500);
}

/** For taking a write back, which an earlier try may have done. */
export function unlessGone(error: unknown): undefined {
  if (error instanceof HubError && error.status === 404) return undefined;
  throw error;
}
