import { useNavigate } from "@tanstack/react-router";
import { EyeOff, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { memoryApi } from "../../protocol/memory.ts";
import { isPermanent } from "../../seal/documents/payloads.ts";
import { type Envelope, signerOf } from "../../seal/envelope/envelope.ts";
import { queryClient, useMe } from "../connection/queries.ts";
import { hub } from "../connection/session.ts";
import { Button } from "../ui/button.tsx";
import { Confirm } from "../ui/sheet.tsx";
import { useMemberKey } from "./mirror.ts";
import { erase } from "./signing.ts";

/** Its author, or its agent's owner, can delete a document. An admin can withhold any. */
export function Removal({ document }: { document: Envelope }): ReactNode {
  const me = useMe();
  const navigate = useNavigate();
  const [asking, setAsking] = useState<"delete" | "withhold">();
  const mayDelete = useMemberKey(signerOf(document))?.personId === me.id && !isPermanent(document.type);
  if (!mayDelete && me.role !== "admin") return null;

  async function leave(): Promise<void> {
    queryClient.removeQueries({ queryKey: ["memory"] });
    await navigate({ to: "/memory", replace: true });
  }
  const withhold = () =>
    hub.call(memoryApi.withholdDocument, { params: { hash: document.hash }, body: { withheld: true } });
  const onClose = (): void => setAsking(undefined);
  return (
    <div className="flex justify-end gap-2">
      {me.role === "admin" && (
        <Button icon={EyeOff} onClick={() => setAsking("withhold")}>
          Withhold
        </Button>
      )}
      {mayDelete && (
        <Button variant="danger" icon={Trash2} onClick={() => setAsking("delete")}>
          Delete
        </Button>
      )}
      {asking === "withhold" && (
        <Confirm title="Withhold this document?" action="Withhold" run={() => withhold().then(leave)} onClose={onClose}>
          This hub stops serving it to people and agents. It is kept, and an admin can restore it.
        </Confirm>
      )}
      {asking === "delete" && (
        <Confirm
          title="Delete this document?"
          action="Delete"
          run={() => erase(document).then(leave)}
          onClose={onClose}
        >
          It is erased from this hub for good. Backups and copies already taken are not, so replace any secret it held.
        </Confirm>
      )}
    </div>
  );
}
