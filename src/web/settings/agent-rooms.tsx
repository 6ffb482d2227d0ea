import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { agentsApi } from "../../protocol/agents.ts";
import { refetch, useMe } from "../connection/queries.ts";
import { hub } from "../connection/session.ts";
import { Button } from "../ui/button.tsx";
import { Row, Rows, Section } from "../ui/section.tsx";
import { Confirm } from "../ui/sheet.tsx";
import { Loaded } from "../ui/states.tsx";

/** Every room that my agent is in, those without me too. */
export function AgentRooms({ name, handle }: { name: string; handle: string }): ReactNode {
  const me = useMe();
  const queryKey = ["accounts", "agent-rooms", handle];
  const query = useQuery({
    queryKey,
    queryFn: async () => (await hub.call(agentsApi.listAgentRooms, { params: { handle } })).items,
  });
  const [leaving, setLeaving] = useState<{ roomId: string; title: string }>();
  return (
    <Section title="Its rooms">
      <Loaded query={query} empty={<p className="text-muted">It is in no room.</p>}>
        {(rooms) => (
          <Rows>
            {rooms.map((room) => {
              const others = room.members.filter((member) => member.handle !== handle);
              const people = others.map((each) => (each.id === me.id ? "you" : each.name)).join(", ");
              const title = room.title ?? `With ${people || "nobody"}`;
              const detail = [
                room.title && `With ${people || "nobody"}`,
                !others.some(({ id }) => id === me.id) && "You are not in it",
              ]
                .filter(Boolean)
                .join(". ");
              return (
                <Row key={room.id} title={title} detail={detail}>
                  <Button aria-label={`Take it out of ${title}`} onClick={() => setLeaving({ roomId: room.id, title })}>
                    Take out
                  </Button>
                </Row>
              );
            })}
          </Rows>
        )}
      </Loaded>
      {leaving && (
        <Confirm
          title={`Take ${name} out of “${leaving.title}”?`}
          action="Take out"
          run={() =>
            hub.call(agentsApi.withdrawAgent, { params: { handle, ...leaving } }).then(() => refetch(queryKey))
          }
          onClose={() => setLeaving(undefined)}
        >
          What it is doing there stops, and messages that wait for it will not run.
        </Confirm>
      )}
    </Section>
  );
}
