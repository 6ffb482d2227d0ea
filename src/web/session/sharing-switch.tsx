import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { newClientId } from "../../client/client-id.ts";
import { hostMethods } from "../../protocol/host-methods.ts";
import type { Room } from "../../protocol/rooms.ts";
import { queryClient, useMe } from "../connection/queries.ts";
import { hub } from "../connection/session.ts";
import { Button } from "../ui/button.tsx";
import { Switch } from "../ui/field.tsx";
import { Row, Rows, Section } from "../ui/section.tsx";
import { Problem } from "../ui/states.tsx";

const HINT =
  "Commands, their output, diffs and thinking, from the next turn on. They can hold anything that the agent can read. Switching off takes it all back.";

/** The owner's switch for letting a room's people open the agent's steps. The host keeps it. */
export function SharingSwitch({ room, handle }: { room: Room; handle: string }): ReactNode {
  const me = useMe();
  const params = { id: room.id, handle };
  const queryKey = ["sharing", room.id, handle];
  const { data, error } = useQuery({ queryKey, queryFn: () => hub.call(hostMethods.getSharing, { params }) });
  const setting = useMutation({
    mutationFn: (on: boolean) => hub.call(hostMethods.setSharing, { params, body: { clientId: newClientId(), on } }),
    onSuccess: (sharing) => queryClient.setQueryData(queryKey, sharing),
  });
  const others = room.members.filter(({ id, kind }) => kind === "person" && id !== me.id);
  const names = (shared: boolean): string =>
    others.flatMap(({ id, name }) => (data?.people.includes(id) === shared ? name : [])).join(", ");
  return (
    <Section title="Details of its work" hint={HINT}>
      {data && (
        <Rows>
          <Row
            title="Share with this room"
            detail={names(true) ? `Shared with ${names(true)}` : "Only you can open its steps"}
          >
            <Switch label="Share details" on={data.on} onChange={(on) => setting.isPending || setting.mutate(on)} />
          </Row>
          {data.on && names(false) && (
            <Row title="Joined since" detail={names(false)}>
              <Button variant="quiet" busy={setting.isPending} onClick={() => setting.mutate(true)}>
                Include
              </Button>
            </Row>
          )}
        </Rows>
      )}
      <Problem error={setting.error ?? error} />
    </Section>
  );
}
