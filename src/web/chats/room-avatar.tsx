import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { Users } from "lucide-react";
import type { ReactNode } from "react";
import type { Room } from "../../protocol/rooms.ts";
import { peopleQuery, useMe } from "../connection/queries.ts";
import { Avatar } from "../ui/avatar.tsx";
import { partnerIn } from "./room-name.ts";

export function useOnline(personId: string | undefined): boolean {
  return useQuery(peopleQuery).data?.some(({ id, online }) => online && id === personId) ?? false;
}

export function RoomAvatar({ room, size }: { room: Room; size: "medium" | "large" }): ReactNode {
  const partner = partnerIn(room, useMe().id);
  const online = useOnline(partner?.id);
  if (partner) return <Avatar of={partner} size={size} presence={online ? "online" : undefined} />;
  return (
    <span
      className={clsx(
        "grid shrink-0 place-items-center rounded-full bg-accent/15 text-accent-ink",
        size === "large" ? "size-12" : "size-9",
      )}
    >
      <Users className="size-[48%]" />
    </span>
  );
}
