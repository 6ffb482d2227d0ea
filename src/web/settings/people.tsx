import { useMutation, useQuery } from "@tanstack/react-query";
import { Ellipsis, Link2, Mail, UserPlus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { z } from "zod";
import { accountsApi, type Person } from "../../protocol/accounts.ts";
import { useDraft } from "../connection/drafts.ts";
import { peopleQuery, refetch, useMe } from "../connection/queries.ts";
import { hub } from "../connection/session.ts";
import { useWrite } from "../connection/use-write.ts";
import { Avatar } from "../ui/avatar.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button, IconButton } from "../ui/button.tsx";
import { Form, Switch, TextField } from "../ui/field.tsx";
import { Screen } from "../ui/screen.tsx";
import { Row, Rows, Section } from "../ui/section.tsx";
import { Confirm, Sheet } from "../ui/sheet.tsx";
import { Loaded, Problem } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import { toast } from "../ui/toast.tsx";
import { LinkSheet } from "./link-sheet.tsx";

const INVITATIONS = ["accounts", "invitations"];
const INVITE_DRAFT = "invitation";
const typedLabel = z.string();

export function People(): ReactNode {
  const isAdmin = useMe().role === "admin";
  const [inviting, setInviting] = useState(false);
  const invite = (
    <Button variant="primary" icon={UserPlus} onClick={() => setInviting(true)}>
      Invite
    </Button>
  );
  return (
    <Screen title="People" back={{ to: "/settings" }}>
      <Section title="On this hub" action={isAdmin && invite} hint={!isAdmin && "An admin can invite more people."}>
        <Loaded query={useQuery(peopleQuery)}>
          {(people) => (
            <Rows>
              {people.map((person) => (
                <PersonRow key={person.id} person={person} manageable={isAdmin} />
              ))}
            </Rows>
          )}
        </Loaded>
      </Section>
      {isAdmin && <Invitations />}
      {inviting && <Invite onClose={() => setInviting(false)} />}
    </Screen>
  );
}

function Invite({ onClose }: { onClose(): void }): ReactNode {
  const [typed = "", setTyped] = useDraft(INVITE_DRAFT, typedLabel);
  const inviting = useWrite(INVITE_DRAFT, {
    send: (label: string | undefined, clientId) =>
      hub.call(accountsApi.invite, { body: { label, clientId } }).finally(() => refetch(INVITATIONS)),
  });
  if (inviting.data) {
    return (
      <LinkSheet title={`Invitation for ${inviting.variables ?? "someone"}`} link={inviting.data} onClose={onClose}>
        <p className="text-muted">Whoever opens this link joins as a member. Send it privately.</p>
      </LinkSheet>
    );
  }
  return (
    <Sheet title="Invite someone" onClose={onClose}>
      <Form onSubmit={() => inviting.mutate(typed.trim() || undefined)}>
        <TextField
          label="Who is it for?"
          hint="So that admins can tell open invitations apart."
          maxLength={100}
          value={typed}
          onChange={(event) => setTyped(event.target.value || undefined)}
        />
        <Problem error={inviting.error} />
        <Button type="submit" variant="primary" busy={inviting.isPending}>
          Make link
        </Button>
      </Form>
    </Sheet>
  );
}

function PersonRow({ person, manageable }: { person: Person; manageable: boolean }): ReactNode {
  const [managing, setManaging] = useState(false);
  const { name, handle, role, online } = person;
  return (
    <Row
      leading={<Avatar of={person} presence={online ? "online" : undefined} />}
      title={
        <>
          <bdi>{name}</bdi> {role === "admin" && <Badge tone="accent">Admin</Badge>}
        </>
      }
      detail={`@${handle}${online ? " · online" : ""}`}
    >
      {manageable && (
        <IconButton icon={Ellipsis} label={`Manage ${name}`} className="-mr-2" onClick={() => setManaging(true)} />
      )}
      {managing && <Manage person={person} onClose={() => setManaging(false)} />}
    </Row>
  );
}

function Manage({ person: { name, handle, role }, onClose }: { person: Person; onClose(): void }): ReactNode {
  const params = { handle };
  const [removing, setRemoving] = useState(false);
  const linking = useMutation({ mutationFn: () => hub.call(accountsApi.createSignInLink, { params }) });
  const promoting = useMutation({
    mutationFn: (admin: boolean) =>
      hub.call(accountsApi.setRole, { params, body: { role: admin ? "admin" : "member" } }),
  });
  if (linking.data) {
    return (
      <LinkSheet title={`Sign-in link for ${name}`} link={linking.data} onClose={onClose}>
        <p className="text-muted">Whoever opens this link is signed in as @{handle}. Send it privately.</p>
      </LinkSheet>
    );
  }
  if (removing) {
    return (
      <Confirm
        title={`Remove ${name}?`}
        action="Remove"
        run={() => hub.call(accountsApi.removePerson, { params })}
        onClose={onClose}
      >
        They are signed out everywhere at once, and their agents are removed. Their messages stay. Their handle, @
        {handle}, and those of their agents can never be used again.
      </Confirm>
    );
  }
  return (
    <Sheet title={name} onClose={onClose}>
      <Rows>
        <Row title="Admin" detail="Can invite, remove and make a sign-in link for anyone">
          <Switch label="Admin" on={role === "admin"} onChange={promoting.mutate} />
        </Row>
      </Rows>
      <Problem error={promoting.error ?? linking.error} />
      <div className="grid gap-2">
        <Button icon={Link2} busy={linking.isPending} onClick={() => linking.mutate()}>
          New sign-in link
        </Button>
        <Button variant="danger" onClick={() => setRemoving(true)}>
          Remove from this hub
        </Button>
      </div>
    </Sheet>
  );
}

function Invitations(): ReactNode {
  const query = useQuery({
    queryKey: INVITATIONS,
    queryFn: async () => (await hub.call(accountsApi.listInvitations)).items,
  });
  const withdraw = (id: string): Promise<void> =>
    hub.call(accountsApi.revokeInvitation, { params: { id } }).then(() => refetch(INVITATIONS), toast);
  return (
    <Loaded query={query} empty={null}>
      {(invitations) => (
        <Section title="Open invitations">
          <Rows>
            {invitations.map(({ id, role, label, createdBy, expiresAt }) => (
              <Row
                key={id}
                leading={<Mail className="mx-2 size-5 shrink-0 text-muted" />}
                title={`For ${label ?? "someone"}${role === "admin" ? ", as an admin" : ""}`}
                detail={
                  <>
                    {createdBy && `By ${createdBy.name}, `}until <Time at={expiresAt} format="whole" />
                  </>
                }
              >
                <Button onClick={() => withdraw(id)}>Withdraw</Button>
              </Row>
            ))}
          </Rows>
        </Section>
      )}
    </Loaded>
  );
}
