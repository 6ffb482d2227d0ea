import { infiniteQueryOptions, queryOptions, type UseMutationResult, useMutation } from "@tanstack/react-query";
import { newClientId } from "../../client/client-id.ts";
import { type Artifact, type ArtifactChange, artifactsApi } from "../../protocol/artifacts.ts";
import { onHubEvent } from "../connection/events.ts";
import { queryClient, refetch } from "../connection/queries.ts";
import { hub } from "../connection/session.ts";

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

export function remember(artifact: Artifact): Artifact {
  queryClient.setQueryData(artifactQuery(artifact.roomId, artifact.id).queryKey, (held) =>
    held && held.version > artifact.version ? held : artifact,
  );
  return artifact;
}

/** Changes the version that is on screen, so the hub refuses if someone else got there first. */
export async function saveChange({ roomId, id, version }: Artifact, change: ArtifactChange): Promise<Artifact> {
  const body = { clientId: newClientId(), baseVersion: version, change };
  try {
    return remember(await hub.call(artifactsApi.changeArtifact, { params: { id: roomId, artifactId: id }, body }));
  } catch (error) {
    refetch(artifactQuery(roomId, id).queryKey);
    throw error;
  }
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
