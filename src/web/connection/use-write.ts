import { type UseMutationResult, useMutation } from "@tanstack/react-query";
import { z } from "zod";
import { discardDraft, keepDraft, readDraft, unconfirmed } from "./drafts.ts";
import { mayHaveArrived, type Write, writeOnce } from "./write-once.ts";

const NOT_CONFIRMED = "This may have arrived. Send it again, edited if you like: it is saved only once.";

/** Sends the form whose draft is called `name`, and then discards that draft. It can be sent again after any failure. */
export function useWrite<Result, Input = void>(
  name: string,
  { onSuccess, ...write }: Write<Input, Result> & { onSuccess?(result: Result): unknown },
): UseMutationResult<Result, Error, Input> {
  const id = {
    read: () => readDraft(unconfirmed(name), z.string()),
    keep: (clientId: string | undefined) => keepDraft(unconfirmed(name), clientId),
  };
  return useMutation({
    mutationFn: (input) =>
      writeOnce(write, input, id).catch((cause: unknown) => {
        throw mayHaveArrived(cause) ? new Error(`${(cause as Error).message} ${NOT_CONFIRMED}`, { cause }) : cause;
      }),
    onSuccess(result) {
      discardDraft(name);
      return onSuccess?.(result);
    },
    // A result can be a secret.
    gcTime: 0,
  });
}
