import { type Handlers, MethodServer } from "../../core/method-server.ts";
import type { RoomSettings } from "../../protocol/host.ts";
import { hostMethods } from "../../protocol/host-methods.ts";
import type { HostContext } from "./context.ts";
import type { Room } from "./room.ts";
import { chosenSetup } from "./workspace/place.ts";
import { commitReviewed, workspaceDiff } from "./workspace/review.ts";
import { gitPlace } from "./workspace/worktree.ts";

/** What a host answers when the app asks. */
export function serveMethods(host: HostContext, room: (id: string) => Room): MethodServer {
  async function placeOf(settings: RoomSettings): ReturnType<typeof gitPlace> {
    const { executionMode, project } = chosenSetup(host, settings);
    const directory =
      (await room(settings.roomId).memory.place(settings))?.directory ?? (executionMode === "locked" && project.path);
    if (!directory) throw new Error("This room has no worktree yet. Its first turn makes one.");
    return gitPlace(project.path, directory);
  }

  const handlers: Handlers<typeof hostMethods, "host"> = {
    getDiff: async ({ settings }) => workspaceDiff(await placeOf(settings)),
    commit: async ({ settings, body }) => commitReviewed(await placeOf(settings), body),
  };
  const { hub, agent, closing } = host.link;
  return new MethodServer({ hub, methods: hostMethods, handlers, ownerId: agent.owner.id, signal: closing });
}
