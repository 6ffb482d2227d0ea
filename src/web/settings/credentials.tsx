import { queryOptions, useQuery } from "@tanstack/react-query";
import { KeyRound, Monitor, Smartphone } from "lucide-react";
import { type ReactNode, useState } from "react";
import { accountsApi, type Credential } from "../../protocol/accounts.ts";
import { useHubEvent } from "../connection/events.ts";
import { refetch } from "../connection/queries.ts";
import { hub } from "../connection/session.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Row, Rows } from "../ui/section.tsx";
import { Confirm } from "../ui/sheet.tsx";
import { Loaded } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";

export const credentialsQuery = queryOptions({
  queryKey: ["credentials"],
  queryFn: async () => (await hub.call(accountsApi.listCredentials)).items,
});

export function Credentials({ kind, empty }: { kind: Credential["kind"]; empty?: ReactNode }): ReactNode {
  const query = useQuery({ ...credentialsQuery, select: (all) => all.filter((each) => each.kind === kind) });
  useHubEvent("credential.revoked", () => refetch(credentialsQuery.queryKey));
  return (
    <Loaded query={query} empty={empty}>
      {(credentials) => (
        <Rows>
          {credentials.map((each) => (
            <CredentialRow key={each.id} {...each} />
          ))}
        </Rows>
      )}
    </Loaded>
  );
}

function CredentialRow({ id, kind, label, current, createdAt, lastUsedAt }: Credential): ReactNode {
  const [revoking, setRevoking] = useState(false);
  const Icon = kind === "token" ? KeyRound : /iPhone|iPad|Android/.test(label) ? Smartphone : Monitor;
  const detail = (
    <>
      Added <Time at={createdAt} /> ·{" "}
      {lastUsedAt ? (
        <>
          last used <Time at={lastUsedAt} />
        </>
      ) : (
        "never used"
      )}
    </>
  );
  return (
    <Row
      leading={<Icon className="size-5 shrink-0 text-muted" />}
      title={
        <>
          {label} {current && <Badge tone="accent">This device</Badge>}
        </>
      }
      detail={detail}
    >
      {!current && (
        <Button aria-label={`Revoke ${label}`} onClick={() => setRevoking(true)}>
          Revoke
        </Button>
      )}
      {revoking && (
        <Confirm
          title={`Revoke ${label}?`}
          action="Revoke"
          run={() => hub.call(accountsApi.revokeCredential, { params: { id } })}
          onClose={() => setRevoking(false)}
        >
          {kind === "device" ? "It is signed out at once." : "Anything that uses this token stops working at once."}
        </Confirm>
      )}
    </Row>
  );
}
