import { useQuery } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { type Room, roomsApi } from "../../protocol/rooms.ts";
import { extendHistory, historyQuery, PAGE } from "../connection/history.ts";
import { patch, queryClient } from "../connection/queries.ts";
import { readUpTo } from "../connection/room-changes.ts";
import { patchRoom, roomsQuery } from "../connection/rooms.ts";
import { hub } from "../connection/session.ts";
import { useConnection } from "../connection/stream.ts";
import { firstSeq, lastSeq, newest, type Stretch } from "../connection/stretch.ts";

const READ_AFTER_MS = 300;

interface FirstUnread {
  seq: number | undefined;
  /** The reader chose the room's end over it. */
  isSkipped: boolean;
  isStale: boolean;
  skip(): void;
  lookAgain(): void;
}

/** The first message that was unread when the room opened. The offline copy may not know of it, so this waits for the hub. */
export function useFirstUnread(roomId: string, startsSkipped: boolean): FirstUnread {
  const rooms = useQuery({ ...roomsQuery, select: (all) => all.find(({ id }) => id === roomId) });
  const isStale = rooms.isStale || rooms.isFetching;
  const seq = rooms.data?.unread ? rooms.data.readSeq + 1 : undefined;
  const [{ isAgain, ...first }, setFirst] = useState({ seq, isStale, isSkipped: startsSkipped, isAgain: false });
  if (first.isStale && !isStale) {
    const found = isAgain ? seq && { seq, isSkipped: false } : { seq };
    setFirst({ ...first, ...(found || {}), isStale, isAgain });
  }
  return {
    ...first,
    skip: () => setFirst((held) => ({ ...held, isSkipped: true })),
    lookAgain() {
      void queryClient.invalidateQueries({ queryKey: roomsQuery.queryKey, exact: true });
      setFirst((held) => ({ ...held, isStale: true, isAgain: true }));
    },
  };
}

/** Whoever left the page at a room's end comes back to what is unread, as on opening it. An open sheet is not disturbed. */
export function useComingBack(following: boolean, lookAgain: () => void): void {
  const changed = useEffectEvent(() => {
    if (!document.hidden && following && !document.querySelector("dialog:modal")) lookAgain();
  });
  useEffect(() => {
    const listening = new AbortController();
    document.addEventListener("visibilitychange", () => changed(), { signal: listening.signal });
    return () => listening.abort();
  }, []);
}

export function useHistory(room: Room, around: number | undefined) {
  const query = useQuery(historyQuery(room.id, around));
  const busy = useRef(false);
  const [paging, setPaging] = useState<"loading" | "failed">();
  const live = useConnection((state) => state === "live");
  const stretch = query.data;
  const behind = stretch !== undefined && lastSeq(stretch) < room.lastSeq;

  async function extend(toward: "older" | "newer"): Promise<void> {
    if (busy.current || !stretch || !(toward === "older" ? firstSeq(stretch) > 1 : behind)) return;
    busy.current = true;
    setPaging("loading");
    const extending = extendHistory(room.id, historyQuery(room.id, around).queryKey, toward);
    setPaging(
      await extending.then(
        () => undefined,
        () => "failed" as const,
      ),
    );
    busy.current = false;
  }

  // A message of mine can be confirmed before the stream brings those just ahead of it.
  const { refetch } = query;
  const gapTo = !around && behind && live ? room.lastSeq : 0;
  useEffect(() => {
    if (gapTo) void refetch({ cancelRefetch: false });
  }, [gapTo, refetch]);

  useEffect(() => {
    return () => patch<Stretch>(historyQuery(room.id).queryKey, (held) => newest(held, PAGE));
  }, [room.id]);

  return { query, paging, extend, inThePast: around !== undefined && behind };
}

/** Marks the room read up to `seq`, once that has been on a visible screen for a moment. */
export function useMarkRead(room: Room, seq: number): void {
  const { id, readSeq } = room;
  const live = useConnection((state) => state === "live");
  useEffect(() => {
    if (seq <= readSeq || !live) return;
    async function mark(): Promise<void> {
      if (document.hidden) return;
      await hub.call(roomsApi.updateMembership, { params: { id }, body: { readSeq: seq } });
      patchRoom(id, (current) => readUpTo(current, seq));
    }
    // Showing the page renews the stream, which runs this again. So does the end of whatever made it fail.
    const timer = setTimeout(() => mark().catch(() => {}), READ_AFTER_MS);
    return () => clearTimeout(timer);
  }, [id, readSeq, seq, live]);
}
