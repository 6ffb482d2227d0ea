import { useMutation } from "@tanstack/react-query";
import { EyeOff } from "lucide-react";
import type { ReactNode } from "react";
import { memoryApi } from "../../protocol/memory.ts";
import { hub } from "../connection/session.ts";
import { Button } from "../ui/button.tsx";
import { Screen } from "../ui/screen.tsx";
import { Row, Rows } from "../ui/section.tsx";
import { Empty, Loaded, Problem } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import { inWords, Signer } from "./byline.tsx";
import { refreshMemory, useMemory } from "./mirror.ts";

export function WithheldScreen(): ReactNode {
  const withheld = useMemory(["withheld"], async () => (await hub.call(memoryApi.listWithheld)).items);
  const restoring = useMutation({
    mutationFn: (hash: string) => hub.call(memoryApi.withholdDocument, { params: { hash }, body: { withheld: false } }),
    onSuccess: refreshMemory,
  });
  const none = (
    <Empty icon={EyeOff} title="Nothing is withheld">
      To stop this hub from serving a document, open it and choose Withhold.
    </Empty>
  );
  return (
    <Screen title="Withheld documents" back={{ to: "/memory" }}>
      <Problem error={restoring.error} />
      <Loaded query={withheld} empty={none}>
        {(documents) => (
          <Rows>
            {documents.map(({ hash, type, signer, arrivedAt }) => (
              <Row
                key={hash}
                title={
                  <>
                    {inWords(type)} by <Signer did={signer} />
                  </>
                }
                detail={
                  <>
                    <Time at={arrivedAt} /> · {hash.slice(0, 19)}…
                  </>
                }
              >
                <Button disabled={restoring.isPending} onClick={() => restoring.mutate(hash)}>
                  Restore
                </Button>
              </Row>
            ))}
          </Rows>
        )}
      </Loaded>
    </Screen>
  );
}
