import { keepPreviousData, queryOptions } from "@tanstack/react-query";
import { reviewMethods } from "../../protocol/review.ts";
import { onHubEvent } from "../connection/events.ts";
import { queryClient, refetch } from "../connection/queries.ts";
import { hub } from "../connection/session.ts";

/** An agent in a room, as the app's routes name it. */
export interface Where {
  roomId: string;
  handle: string;
}

/** One list of changes. */
export interface Reviewed extends Where {
  scope: string;
  revision: string;
}

export const paramsOf = ({ roomId, handle }: Where): { id: string; handle: string } => ({ id: roomId, handle });

/** What is uncommitted, kept up to date. */
export function latestChangesQuery(where: Where) {
  return queryOptions({
    queryKey: ["files", where.roomId, where.handle, "uncommitted"],
    queryFn: () => hub.call(reviewMethods.getChanges, { params: paramsOf(where), query: { scope: "uncommitted" } }),
    staleTime: 10_000,
    refetchOnWindowFocus: true,
    retry: false,
  });
}

/** What is being reviewed changes only when the reader asks, so that nothing unseen joins a commit. */
export function reviewedChangesQuery(where: Where, scope: string) {
  return queryOptions({
    queryKey: ["reviewed", where.roomId, where.handle, scope],
    async queryFn() {
      const changes = await hub.call(reviewMethods.getChanges, { params: paramsOf(where), query: { scope } });
      if (scope === "uncommitted") queryClient.setQueryData(latestChangesQuery(where).queryKey, changes);
      return changes;
    },
    staleTime: "static",
    gcTime: 0,
    retry: false,
  });
}

export function patchQuery(
  { scope, revision, ...where }: Reviewed,
  { path, version }: { path: string; version: string },
) {
  return queryOptions({
    queryKey: ["patch", where.roomId, version],
    queryFn: () =>
      hub.call(reviewMethods.getChangedFile, { params: paramsOf(where), query: { scope, revision, path } }),
    staleTime: Infinity,
  });
}

export function sideQuery(
  { scope, revision, ...where }: Reviewed,
  { path, version }: { path: string; version: string },
  side: "before" | "after",
) {
  return queryOptions({
    queryKey: ["patch", where.roomId, version, side],
    queryFn: () =>
      hub.call(reviewMethods.getChangedContent, { params: paramsOf(where), query: { scope, revision, path, side } }),
    staleTime: Infinity,
  });
}

export async function findFiles(where: Where, query: string, signal: AbortSignal): Promise<{ path: string }[]> {
  return (await hub.call(reviewMethods.findFiles, { params: paramsOf(where), query: { query }, signal })).items;
}

export function matchesQuery(where: Where, query: string) {
  return queryOptions({
    queryKey: ["files", where.roomId, where.handle, "matches", query],
    queryFn: ({ signal }) => findFiles(where, query, signal),
    placeholderData: keepPreviousData,
    retry: false,
  });
}

export function folderQuery(where: Where, path: string) {
  return queryOptions({
    queryKey: ["files", where.roomId, where.handle, "folder", path],
    queryFn: () => hub.call(reviewMethods.listFolder, { params: paramsOf(where), query: { path } }),
  });
}

export function fileQuery(where: Where, path: string) {
  return queryOptions({
    queryKey: ["files", where.roomId, where.handle, "file", path],
    queryFn: () => hub.call(reviewMethods.readFile, { params: paramsOf(where), query: { path } }),
  });
}

onHubEvent("turn.updated", ({ roomId, state }) => state !== "running" && refetch(["files", roomId]));
