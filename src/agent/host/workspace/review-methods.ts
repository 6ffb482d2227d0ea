import { join } from "node:path";
import { gitAt } from "../../../core/git.ts";
import type { Handlers } from "../../../core/method-server.ts";
import type { RoomSettings } from "../../../protocol/host.ts";
import type { hostMethods } from "../../../protocol/host-methods.ts";
import type { HostContext } from "../context.ts";
import type { Room } from "../room.ts";
import type { RoomMemory } from "../room-memory.ts";
import { checkoutOf, type RoomFolder } from "./checkout.ts";
import { wholePatch } from "./patches.ts";
import { chosenSetup } from "./place.ts";
import { uncommittedChanges } from "./uncommitted.ts";

export async function roomFolder(host: HostContext, memory: RoomMemory, settings: RoomSettings): Promise<RoomFolder> {
  const { executionMode, project } = chosenSetup(host, settings);
  const directory = (await memory.place(settings))?.directory ?? (executionMode === "locked" && project.path);
  if (!directory) throw new Error("This room has no worktree yet. Its first turn makes one.");
  return { project: project.path, directory, home: host.options.home, store: join(host.link.folder, "snapshots") };
}

export function reviewHandlers(
  host: HostContext,
  room: (id: string) => Room,
): Handlers<Pick<typeof hostMethods, "getDiff">, "host"> {
  return {
    async getDiff({ settings }) {
      const checkout = await checkoutOf(await roomFolder(host, room(settings.roomId).memory, settings));
      const changes = await uncommittedChanges(checkout);
      const unpushed = changes.head && (await gitAt(checkout)(["rev-list", "--count", "HEAD", "--not", "--remotes"]));
      const { branch = null, revision } = changes;
      return { ...(await wholePatch(changes, () => false)), branch, unpushedCommits: Number(unpushed ?? 0), revision };
    },
  };
}
