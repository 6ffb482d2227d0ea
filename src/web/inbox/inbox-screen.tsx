import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Inbox } from "lucide-react";
import type { ReactNode } from "react";
import { type Card, cardsApi } from "../../protocol/cards.ts";
import { OpenCard } from "../cards/open-card.tsx";
import { Receipt } from "../cards/receipt.tsx";
import { roomName } from "../chats/room-name.ts";
import { useHubEvent } from "../connection/events.ts";
import { inboxQuery } from "../connection/inbox.ts";
import { patch, useMe } from "../connection/queries.ts";
import { useRoom } from "../connection/rooms.ts";
import { hub } from "../connection/session.ts";
import { Screen } from "../ui/screen.tsx";
import { Section } from "../ui/section.tsx";
import { Empty, Loaded } from "../ui/states.tsx";

const RECENT = ["earlier-cards"];
const RECENT_CARDS = 20;

export function InboxScreen(): ReactNode {
  const nothing = (
    <Empty icon={Inbox} title="Nothing is waiting for you">
      Approvals, questions and plans from all your rooms arrive here.
    </Empty>
  );
  return (
    <Screen title="Inbox">
      <Loaded query={useQuery(inboxQuery)} empty={nothing}>
        {(cards) => (
          <div className="flex flex-col gap-4">
            {cards.map(
              (card) =>
                card.details && (
                  <OpenCard key={card.id} card={card} details={card.details} place={<Place roomId={card.roomId} />} />
                ),
            )}
          </div>
        )}
      </Loaded>
      <Recent />
    </Screen>
  );
}

function Place({ roomId }: { roomId: string | null }): ReactNode {
  const me = useMe();
  const room = useRoom(roomId);
  if (!room) return roomId && <span className="truncate">in a room that you are not in</span>;
  return (
    <Link to="/rooms/$roomId" params={{ roomId: room.id }} className="-my-3 truncate py-3 underline">
      {room.title || room.members.length > 2 ? `in ${roomName(room, me.id)}` : "Open the room"}
    </Link>
  );
}

function Recent(): ReactNode {
  const me = useMe();
  const { data: cards } = useQuery({
    queryKey: RECENT,
    queryFn: async () => (await hub.call(cardsApi.listCards, { query: { limit: RECENT_CARDS } })).items,
    select: (items) => items.filter(({ state }) => state !== "open").slice(0, RECENT_CARDS),
  });
  useHubEvent("card.updated", (card) => {
    if (card.answerer.id !== me.id) return;
    patch<Card[]>(RECENT, (held) =>
      [card, ...held.filter(({ id }) => id !== card.id)].sort((a, b) => b.createdAt.localeCompare(a.createdAt)),
    );
  });
  if (!cards?.length) return null;
  return (
    <Section title="Earlier">
      {cards.map((card) => (
        <Receipt key={card.id} card={card} />
      ))}
    </Section>
  );
}
