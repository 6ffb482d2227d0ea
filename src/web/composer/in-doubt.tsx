import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { historyQuery } from "../connection/history.ts";
import { useConnection } from "../connection/stream.ts";
import { toast } from "../ui/toast.tsx";
import { type Draft, settleDoubt } from "./drafts.ts";

/** Watches for a message that was taken back on its way. Only the hub can tell whether that was too late. */
export function InDoubt({ roomId, sent }: { roomId: string; sent: Draft["inDoubt"][number] }): ReactNode {
  const live = useConnection((state) => state === "live");
  const arrived = useQuery(historyQuery(roomId)).data?.messages.some(({ clientId }) => clientId === sent.clientId);
  useEffect(() => {
    if (!arrived) return;
    settleDoubt(roomId, sent);
    toast("That message had arrived before you stopped it.");
  }, [arrived, roomId, sent]);
  return (
    !live && (
      <p className="hidden px-3 text-muted text-sm first-of-type:block">
        This may have arrived already. You will see once you are back online.
      </p>
    )
  );
}
