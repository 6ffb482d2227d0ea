import { QueryClient, type QueryFilters, type QueryKey, queryOptions, useQuery } from "@tanstack/react-query";
import { isPassing } from "../../client/hub-error.ts";
import { accountsApi, type Me } from "../../protocol/accounts.ts";
import { agentsApi } from "../../protocol/agents.ts";
import { onHubEvent } from "./events.ts";
import { hub, session } from "./session.ts";

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      networkMode: "always",
      refetchOnWindowFocus: false,
      retry: (failures, error) => failures < 2 && isPassing(error),
    },
    // By default an offline mutation waits and fires later, which an approval must never do.
    mutations: { networkMode: "always" },
  },
});

/** Fetches again, dropping any reply already on its way, which may predate the change. */
export function refetch(queryKey?: QueryKey): void {
  const changeable: QueryFilters = { queryKey, predicate: (query) => !query.isStatic() };
  void queryClient.cancelQueries(changeable).then(() => queryClient.invalidateQueries(changeable));
}

/** Applies an event to cached data, and again to a reply already on its way. So `change` must be safe to repeat. */
export function patch<Data>(queryKey: QueryKey, change: (data: Data) => Data): void {
  const apply = (): void => void queryClient.setQueryData<Data>(queryKey, (data) => data && change(data));
  const query = queryClient.getQueryCache().find({ queryKey });
  const outdated = query?.state.isInvalidated;
  apply();
  if (query?.state.fetchStatus === "fetching") query.promise?.then(apply, () => {});
  // Setting data marks it fresh, but one event does not make up for those that were missed.
  else if (outdated) void queryClient.invalidateQueries({ queryKey, exact: true });
}

export const identityQuery = queryOptions({ queryKey: ["identity"], queryFn: () => hub.identify(), staleTime: 60_000 });

export const meQuery = queryOptions({
  queryKey: ["accounts", "me"],
  queryFn: () => hub.call(accountsApi.me),
  staleTime: Infinity,
});

export const peopleQuery = queryOptions({
  queryKey: ["accounts", "people"],
  queryFn: async () => (await hub.call(accountsApi.listPeople)).items,
  staleTime: 60_000,
});

export const agentsQuery = queryOptions({
  queryKey: ["accounts", "agents"],
  queryFn: async () => (await hub.call(agentsApi.listAgents)).items,
});

/** The person signed in. Only for screens under `appRoute`. */
export function useMe(): Me {
  const me = useQuery(meQuery).data ?? session?.me;
  if (!me) throw new Error("Nobody is signed in.");
  return me;
}

onHubEvent("stream.reload", () => refetch());
onHubEvent("stream.ready", () => {
  void queryClient.invalidateQueries({ predicate: (query) => query.state.status === "error" });
});
onHubEvent("accounts.changed", () => refetch(["accounts"]));
onHubEvent("presence.changed", ({ online, offline }) => {
  for (const { queryKey } of [peopleQuery, agentsQuery]) {
    patch<{ id: string; online: boolean }[]>(queryKey, (accounts) =>
      accounts.map((each) => ({
        ...each,
        online: online.includes(each.id) || (each.online && !offline.includes(each.id)),
      })),
    );
  }
});
