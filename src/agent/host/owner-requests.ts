import type { HostRequest, HostResponse } from "../../protocol/host.ts";
import type { HostContext } from "./context.ts";
import type { Room } from "./room.ts";
import { chosenSetup } from "./workspace/place.ts";
import { commitReviewed, workspaceDiff } from "./workspace/review.ts";
import { gitPlace } from "./workspace/worktree.ts";

/** Answers the owner's request to see a room's changes, or to commit them. */
export async function respondTo(request: HostRequest, host: HostContext, room: Room): Promise<HostResponse> {
  try {
    const { executionMode, project } = chosenSetup(host, request.settings);
    const directory = (await room.directory(request.settings)) ?? (executionMode === "locked" && project.path);
    if (!directory) return { error: "This room has no worktree yet. Its first turn makes one." };
    const place = await gitPlace(project.path, directory);
    if (request.action === "diff") return { result: await workspaceDiff(place) };
    if (request.action === "commit") return { result: await commitReviewed(place, request) };
    return { error: "This host does not know that request. Update Canon on its machine." };
  } catch (error) {
    return { error: (error as Error).message };
  }
}
