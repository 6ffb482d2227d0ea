import { useNavigate } from "@tanstack/react-router";
import { Users } from "lucide-react";
import type { ReactNode } from "react";
import { z } from "zod";
import { roomsApi } from "../../protocol/rooms.ts";
import { useDraft } from "../connection/drafts.ts";
import { useMe } from "../connection/queries.ts";
import { addRoom } from "../connection/rooms.ts";
import { hub } from "../connection/session.ts";
import { useWrite } from "../connection/use-write.ts";
import { useRegisterCommand } from "../settings/register-command.ts";
import { Button } from "../ui/button.tsx";
import { Form, TextField } from "../ui/field.tsx";
import { KeptDraft } from "../ui/kept-draft.tsx";
import { Screen } from "../ui/screen.tsx";
import { Section } from "../ui/section.tsx";
import { Empty, Loaded, Problem } from "../ui/states.tsx";
import { useInvitees } from "./invitees.ts";
import { MemberPicker } from "./member-picker.tsx";

const DRAFT = "new-room";
const typedRoom = z.object({ title: z.string(), members: z.array(z.string()) });

export function NewRoomScreen(): ReactNode {
  const me = useMe();
  const navigate = useNavigate();
  const [{ title, members } = { title: "", members: [] }, setChoice] = useDraft(DRAFT, typedRoom);
  const choose = (change: { title?: string; members?: string[] }): void => setChoice({ title, members, ...change });
  const creating = useWrite(DRAFT, {
    send: (_: undefined, clientId) =>
      hub.call(roomsApi.createRoom, { body: { clientId, members, title: title.trim() || undefined } }),
    // Other members make it another room.
    reconcile(made) {
      const others = made.members.filter(({ id }) => id !== me.id);
      if (others.length !== members.length || others.some(({ handle }) => !members.includes(handle))) return undefined;
      const body = { title: title.trim() || null };
      return made.title === body.title ? made : hub.call(roomsApi.renameRoom, { params: { id: made.id }, body });
    },
    onSuccess(room) {
      addRoom(room);
      return navigate({ to: "/rooms/$roomId", params: { roomId: room.id }, replace: true });
    },
  });
  const nobody = (
    <Empty icon={Users} title="Nobody to talk to yet" command={useRegisterCommand()}>
      Register an agent from the machine that holds your code. People are invited in Settings.
    </Empty>
  );
  return (
    <Screen title="New room" back={{ to: "/" }}>
      <Loaded query={useInvitees()} empty={nobody}>
        {(invitees) => (
          <Form onSubmit={() => creating.mutate(undefined)}>
            <KeptDraft name={DRAFT} />
            <TextField
              label="Title (optional)"
              maxLength={200}
              value={title}
              onChange={(event) => choose({ title: event.target.value })}
            />
            <Section
              title="Members"
              hint="Alone with you, an agent answers every message. In a group it answers mentions and replies."
            >
              <MemberPicker among={invitees} chosen={members} onChange={(next) => choose({ members: next })} />
            </Section>
            <Problem error={creating.error} />
            <Button
              type="submit"
              variant="primary"
              className="sticky bottom-4"
              disabled={members.length === 0}
              busy={creating.isPending}
            >
              Start room
            </Button>
          </Form>
        )}
      </Loaded>
    </Screen>
  );
}
