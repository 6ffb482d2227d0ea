import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { Users } from "lucide-react";
import { type ReactNode, useState } from "react";
import { newClientId } from "../../client/client-id.ts";
import { roomsApi } from "../../protocol/rooms.ts";
import { useMe } from "../connection/queries.ts";
import { addRoom } from "../connection/rooms.ts";
import { hub } from "../connection/session.ts";
import { registerCommand } from "../settings/register-command.ts";
import { Button } from "../ui/button.tsx";
import { Form, TextField } from "../ui/field.tsx";
import { Screen } from "../ui/screen.tsx";
import { Section } from "../ui/section.tsx";
import { Empty, Loaded, Problem } from "../ui/states.tsx";
import { useInvitees } from "./invitees.ts";
import { MemberPicker } from "./member-picker.tsx";

export function NewRoomScreen(): ReactNode {
  const me = useMe();
  const navigate = useNavigate();
  // A retry of the same choice finds the room that a lost reply made. Another choice is another room.
  const [{ clientId, title, members }, setChoice] = useState({
    clientId: newClientId(),
    title: "",
    members: [] as string[],
  });
  const choose = (change: { title?: string; members?: string[] }): void =>
    setChoice({ title, members, ...change, clientId: newClientId() });
  const creating = useMutation({
    mutationFn: () => hub.call(roomsApi.createRoom, { body: { clientId, members, title: title.trim() || undefined } }),
    onSuccess(room) {
      addRoom(room);
      return navigate({ to: "/rooms/$roomId", params: { roomId: room.id }, replace: true });
    },
  });
  const nobody = (
    <Empty icon={Users} title="Nobody to talk to yet" command={registerCommand(me)}>
      Register an agent from the machine that holds your code. People are invited in Settings.
    </Empty>
  );
  return (
    <Screen title="New room" back={{ to: "/" }}>
      <Loaded query={useInvitees()} empty={nobody}>
        {(invitees) => (
          <Form onSubmit={() => creating.mutate()}>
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
