import { KeyRound, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { z } from "zod";
import { accountsApi } from "../../protocol/accounts.ts";
import { useDraft } from "../connection/drafts.ts";
import { refetch } from "../connection/queries.ts";
import { hub } from "../connection/session.ts";
import { useWrite } from "../connection/use-write.ts";
import { Button } from "../ui/button.tsx";
import { Copyable } from "../ui/copy.tsx";
import { Form, TextField } from "../ui/field.tsx";
import { Screen } from "../ui/screen.tsx";
import { Section } from "../ui/section.tsx";
import { Sheet } from "../ui/sheet.tsx";
import { Empty, Problem } from "../ui/states.tsx";
import { Credentials, credentialsQuery } from "./credentials.tsx";

export function Tokens(): ReactNode {
  const [making, setMaking] = useState(false);
  const none = (
    <Empty icon={KeyRound} title="No tokens yet" command={`canon login --hub ${location.origin}`}>
      A token lets a script or a machine act as you. Make one here, or sign a machine in:
    </Empty>
  );
  return (
    <Screen title="API tokens" back={{ to: "/settings" }}>
      <Section
        title="Your tokens"
        action={
          <Button variant="primary" icon={Plus} onClick={() => setMaking(true)}>
            New token
          </Button>
        }
      >
        <Credentials kind="token" empty={none} />
      </Section>
      {making && <NewToken onClose={() => setMaking(false)} />}
    </Screen>
  );
}

const DRAFT = "new-token";
const typedLabel = z.string();

function NewToken({ onClose }: { onClose(): void }): ReactNode {
  const [label = "", setLabel] = useDraft(DRAFT, typedLabel);
  const creating = useWrite(DRAFT, {
    // A token whose reply was lost is listed, so that it can be revoked by someone who does not try again.
    send: (_, clientId) =>
      hub
        .call(accountsApi.createToken, { body: { label, clientId } })
        .finally(() => refetch(credentialsQuery.queryKey)),
  });
  return (
    <Sheet title="New token" onClose={onClose}>
      {creating.data ? (
        <>
          <p className="text-muted">
            Copy it now: it is not shown again. It can do all that you can, approvals included.
          </p>
          <Copyable text={creating.data.token} />
          <Button onClick={onClose}>Done</Button>
        </>
      ) : (
        <Form onSubmit={() => creating.mutate()}>
          <TextField
            label="What is it for?"
            required
            maxLength={100}
            value={label}
            onChange={({ target }) => setLabel(target.value)}
          />
          <Problem error={creating.error} />
          <Button type="submit" variant="primary" busy={creating.isPending}>
            Make token
          </Button>
        </Form>
      )}
    </Sheet>
  );
}
