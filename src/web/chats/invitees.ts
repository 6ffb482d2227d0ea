import { useQuery } from "@tanstack/react-query";
import type { Author } from "../../protocol/accounts.ts";
import { agentsQuery, peopleQuery, useMe } from "../connection/queries.ts";

export type Invitee = Author & { online: boolean };

/** Everyone I may put in a room, agents first, shaped as a query. */
export function useInvitees(): { data: Invitee[] | undefined; error: Error | null; refetch(): unknown } {
  const me = useMe();
  const people = useQuery(peopleQuery);
  const agents = useQuery(agentsQuery);
  return {
    data: agents.data &&
      people.data && [
        ...agents.data.filter(({ canStart }) => canStart),
        ...people.data.filter(({ id }) => id !== me.id),
      ],
    error: people.error ?? agents.error,
    refetch: () => Promise.all([people.refetch(), agents.refetch()]),
  };
}

export function isCalled({ name, handle }: Author, typed: string): boolean {
  const plain = (text: string): string => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return plain(`${name} @${handle}`).includes(plain(typed.trim()));
}
