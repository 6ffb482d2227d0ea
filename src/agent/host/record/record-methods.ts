import { api, untilAnswered } from "../../../client/index.ts";
import type { Handlers } from "../../../core/method-server.ts";
import type { HostCall } from "../../../protocol/host-calls.ts";
import type { HostMethods } from "../../../protocol/host-method.ts";
import { hostMethods } from "../../../protocol/host-methods.ts";
import type { HostContext } from "../context.ts";

type RecordHandlers = Pick<Handlers<typeof hostMethods, "host">, "getPartBody" | "getSharing" | "setSharing">;

export function recordHandlers({ bodies, sharing, link }: HostContext): RecordHandlers {
  const { hub, agent, closing } = link;
  return {
    getPartBody: ({ params, query }) => bodies.read(params.id, params.partId, query.tail),
    getSharing: ({ settings }) => sharing.of(settings.roomId),
    async setSharing({ settings: { roomId }, body }) {
      const params = { id: roomId };
      if (body.on) {
        const { members } = await untilAnswered(() => hub.call(api.getRoom, { params }), closing);
        const people = members.filter(({ id, kind }) => kind === "person" && id !== agent.owner.id);
        await sharing.share(
          roomId,
          people.map(({ id }) => id),
        );
      } else {
        await sharing.takeBack(roomId);
        await untilAnswered(() => hub.call(api.stopSharing, { params }), closing);
      }
      return sharing.of(roomId);
    },
  };
}

/** The turn that a call is about, if any: by its path, or as the scope of some changes. */
export function turnOf({ method, params, query: { scope } }: HostCall): string | undefined {
  if ((hostMethods as HostMethods)[method]?.path.startsWith("/turns/")) return params.id ?? "";
  return scope === "uncommitted" || scope === "branch" ? undefined : scope;
}
