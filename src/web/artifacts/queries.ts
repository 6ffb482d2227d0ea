import {
  infiniteQueryOptions,
  queryOptions,
  type UseMutationResult,
  useMutation,
  useQueries,
} from "@tanstack/react-query";
import { newClientId } from "../../client/client-id.ts";
import { HubError } from "../../client/hub-error.ts";
import type { Author } from "../../protocol/accounts.ts";
import { type Artifact, type ArtifactChange, artifactsApi, NO_SHARED_WORK } from "../../protocol/artifacts.ts";
import { onHubEvent } from "../connection/events.ts";
import { queryClient, refetch } from "../connection/queries.ts";
import { hub } from "../connection/session.ts";
import { sessionQuery } from "../session/session-query.ts";

const newestFirst = {
  initialPageParam: undefined as string | undefined,
  getNextPageParam: ({ next }: { next: string | null }) => next,
};

export function artifactsQuery(roomId: string) {
  return infiniteQueryOptions({
    queryKey: ["artifacts", roomId],
    queryFn: ({ pageParam }) =>
      hub.call(artifactsApi.listArtifacts, { params: { id: roomId }, query: { before: pageParam } }),
    ...newestFirst,
  });
}

export function versionsQuery({ roomId, id }: Artifact) {
  return infiniteQueryOptions({
    queryKey: ["artifacts", roomId, id],
    queryFn: ({ pageParam }) =>
      hub.call(artifactsApi.listArtifactVersions, {
        params: { id: roomId, artifactId: id },
        query: { before: pageParam },
      }),
    ...newestFirst,
  });
}

export function artifactQuery(roomId: string, artifactId: string, version?: number) {
  return queryOptions({
    queryKey: ["artifact", artifactId, version ?? "current"],
    queryFn: () => hub.call(artifactsApi.getArtifact, { params: { id: roomId, artifactId }, query: { version } }),
    staleTime: Infinity,
  });
}

/** Whether each of these players can move: a person, or an agent whose host has the tools. Undefined until that is known. */
export function useCanPlay(roomId: string, players: (Author | null)[]): (player: Author) => boolean | undefined {
  const agents = players.flatMap((player) => (player?.kind === "agent" ? player.handle : []));
  const sessions = useQueries({ queries: [...new Set(agents)].map((handle) => sessionQuery(roomId, handle)) });
  return ({ kind, id }) => {
    const session = sessions.find(({ data }) => data?.status.agent.id === id)?.data;
    return (
      kind === "person" || (session && session.status.mode === "host" && !session.features?.includes(NO_SHARED_WORK))
    );
  };
}

export function remember(artifact: Artifact): Artifact {
  queryClient.setQueryData(artifactQuery(artifact.roomId, artifact.id).queryKey, (held) =>
    held && held.version > artifact.version ? held : artifact,
  );
  return artifact;
}

const MAX_TRIES = 8;

/**
 * Changes the version that is on screen. If someone else got there first, the change goes on top of theirs, unless it
 * was chosen by looking at what they changed.
 */
export async function saveChange(seen: Artifact, change: ArtifactChange, clientId = newClientId()): Promise<Artifact> {
  const params = { id: seen.roomId, artifactId: seen.id };
  for (let base = seen, tries = 1; ; tries++) {
    const body = { clientId, baseVersion: base.version, change };
    try {
      return remember(await hub.call(artifactsApi.changeArtifact, { params, body }));
    } catch (error) {
      refetch(artifactQuery(seen.roomId, seen.id).queryKey);
      if (!(error instanceof HubError && error.code === "stale_version") || tries === MAX_TRIES) throw error;
      base = await hub.call(artifactsApi.getArtifact, { params, query: {} });
      if (basisOf(change, base) !== basisOf(change, seen)) throw error;
    }
  }
}

/** What a change replaces or answers. */
function basisOf(change: ArtifactChange, { title, content }: Artifact): string | undefined {
  if (change.action === "rename") return title;
  if (content.kind === "chess") return `${content.moves.length} ${content.drawOfferedBy}`;
  if (change.action !== "caption" || content.kind !== "images") return undefined;
  return content.images.find(({ id }) => id === change.imageId)?.caption;
}

export function useChange(
  artifact: Artifact,
  onSuccess?: (changed: Artifact) => unknown,
): UseMutationResult<Artifact, Error, ArtifactChange> {
  return useMutation({ mutationFn: (change) => saveChange(artifact, change), onSuccess });
}

onHubEvent("artifact.updated", ({ roomId, id, version }) => {
  const { queryKey } = artifactQuery(roomId, id);
  if (version > (queryClient.getQueryData(queryKey)?.version ?? 0)) refetch(queryKey);
  refetch(["artifacts", roomId]);
});
