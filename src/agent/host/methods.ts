import { type Handlers, MethodServer } from "../../core/method-server.ts";
import type { RoomSettings } from "../../protocol/host.ts";
import { hostMethods } from "../../protocol/host-methods.ts";
import type { HostContext } from "./context.ts";
import type { Room } from "./room.ts";
import { type Checkout, checkoutOf, type RoomFolder } from "./workspace/checkout.ts";
import { commitReviewed } from "./workspace/review.ts";
import { reviewHandlers, roomFolder } from "./workspace/review-methods.ts";

/** What a host answers when the app asks. */
export function serveMethods(host: HostContext, room: (id: string) => Room): MethodServer {
  const folderOf = (settings: RoomSettings): Promise<RoomFolder> =>
    roomFolder(host, room(settings.roomId).memory, settings);
  const placeOf = async (settings: RoomSettings): Promise<Checkout> => checkoutOf(await folderOf(settings));

  const handlers: Handlers<typeof hostMethods, "host"> = {
    ...reviewHandlers(host, room),
    listJobs: async ({ settings }) => ({ items: room(settings.roomId).jobs.list(), next: null }),
    getJob: ({ settings, params }) => room(settings.roomId).jobs.withOutput(params.jobId),
    stopJob: ({ settings, params }) =>
      room(settings.roomId)
        .jobs.stop(params.jobId)
        .then(() => ({})),
    getPartBody: undefined,
    getSharing: undefined,
    setSharing: undefined,
    commit: async ({ settings, body }) => commitReviewed(await placeOf(settings), body),
  };
  const { hub, agent, closing } = host.link;
  return new MethodServer({ hub, methods: hostMethods, handlers, ownerId: agent.owner.id, signal: closing });
}
