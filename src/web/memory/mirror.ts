import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { PAGE_SECRET_HEADER } from "../../protocol/endpoint.ts";
import { type MemberKey, MIRROR_ROOT, memoryApi } from "../../protocol/memory.ts";
import { MirrorClient } from "../../seal/fetch/mirror-client.ts";
import { refetch } from "../connection/queries.ts";
import { hub, session } from "../connection/session.ts";
import { browserPrimitives } from "./primitives.ts";

/** Verifies, in this browser, every document that it returns. */
export const mirror = new MirrorClient(
  { url: location.origin + MIRROR_ROOT, headers: { [PAGE_SECRET_HEADER]: session?.pageSecret ?? "" } },
  browserPrimitives,
);

/** The client already tries a lost connection again, and a refusal or a failed signature would only be repeated. */
export const MEMORY_QUERY = { retry: false, refetchOnWindowFocus: true } as const;

export function useMemory<Data>(key: unknown[], load: () => Promise<Data>): UseQueryResult<Data> {
  return useQuery({ ...MEMORY_QUERY, queryKey: ["memory", ...key], queryFn: load });
}

export function refreshMemory(): void {
  refetch(["memory"]);
}

export function useMemberKeys(): MemberKey[] {
  const { data } = useQuery({
    queryKey: ["memory", "keys"],
    queryFn: async () => (await hub.call(memoryApi.listKeys)).items,
    staleTime: 2_000,
  });
  return data ?? [];
}

/** The account that a key is bound to, if any. */
export function useMemberKey(did: string): MemberKey | undefined {
  return useMemberKeys().find((key) => key.did === did);
}
