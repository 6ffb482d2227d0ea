import { keepPreviousData, useQueries, useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import type { Author } from "../../protocol/accounts.ts";
import type { AgentStatus, SlashCommand } from "../../protocol/agents.ts";
import type { Room } from "../../protocol/rooms.ts";
import { isCalled } from "../chats/invitees.ts";
import { useMe } from "../connection/queries.ts";
import { mayRun, runCommand } from "../session/commands.ts";
import { sessionQuery } from "../session/session-query.ts";
import type { Trigger } from "./trigger.ts";

/** A line of the `@` or `/` menu. Choosing it types `words`, or else does `run`. */
export interface Option {
  name: string;
  detail: string;
  who?: Author;
  argumentHint?: string;
  words?: string;
  run?(): unknown;
}

const MAX_MENTIONS = 20;
const MAX_FILES = 12;

export function useOptions(room: Room, trigger: Trigger | undefined): Option[] {
  const me = useMe();
  const navigate = useNavigate();
  const inGroup = room.members.length > 2;
  const agents =
    trigger?.sign === "/"
      ? room.agents.filter(({ agent }) => (trigger.addressee ?? agent.handle) === agent.handle)
      : [];
  const sessions = useQueries({ queries: agents.map(({ agent }) => sessionQuery(room.id, agent.handle)) });
  const files = useFiles(room, trigger?.sign === "@" ? trigger.typed : "");
  if (!trigger) return [];

  function ownCommands(status: AgentStatus): Option[] {
    const params = { roomId: room.id, handle: status.agent.handle };
    const controls = [
      { name: "/stop", detail: "Stop the running turn", command: "stop" },
      { name: "/stop-all", detail: "Stop & clear queue", command: "stop_and_clear" },
      { name: "/new", detail: "New session, with the same setup", command: "new_session" },
    ] as const;
    const diff = {
      name: "/diff",
      detail: "Review, commit and push",
      run: () => navigate({ to: "/rooms/$roomId/agents/$handle/diff", params }),
    };
    const browse = {
      name: "/files",
      detail: "Find and read the room's files",
      run: () => navigate({ to: "/rooms/$roomId/agents/$handle/files", params }),
    };
    return [
      {
        name: "/session",
        detail: "Session info",
        run: () => navigate({ to: "/rooms/$roomId/agents/$handle", params }),
      },
      ...(mayRun("new_session", status, me.id) ? [diff, browse] : []),
      ...controls
        .filter(({ command }) => mayRun(command, status, me.id))
        .map(({ command, ...option }) => ({ ...option, run: () => runCommand(room.id, status, command) })),
    ];
  }

  function runtimeCommand({ agent }: AgentStatus, { name, description, argumentHint }: SlashCommand): Option {
    const address = inGroup && !trigger?.addressee ? `@${agent.handle} ` : "";
    return { name: `/${name}`, detail: description, argumentHint, words: `${address}/${name}` };
  }

  const typed = trigger.sign + trigger.typed.toLowerCase();
  const options: Option[] =
    trigger.sign === "@"
      ? room.members
          .filter((member) => member.id !== me.id && isCalled(member, trigger.typed))
          .slice(0, MAX_MENTIONS)
          .map((who) => ({ name: `@${who.handle}`, detail: who.name, who, words: `@${who.handle}` }))
      : agents
          .flatMap((status, index) => {
            const offered = sessions[index]?.data?.private?.descriptor?.commands ?? [];
            const who = agents.length > 1 ? status.agent : undefined;
            return [...ownCommands(status), ...offered.map((each) => runtimeCommand(status, each))].map((each) => ({
              ...each,
              who,
            }));
          })
          .filter(({ name }) => name.toLowerCase().startsWith(typed));
  return [...options.sort((a, b) => Number(b.name === typed) - Number(a.name === typed)), ...files];
}

/** The paths that match in the directory of my agent here. One is typed as code, so that it mentions nobody. */
function useFiles(room: Room, query: string): Option[] {
  const me = useMe();
  const mine = room.agents.find(
    ({ ownerId, mode, state }) => ownerId === me.id && mode === "host" && state !== "offline",
  );
  const where = { roomId: room.id, handle: mine?.agent.handle ?? "" };
  const enabled = Boolean(mine && query) && !room.members.some(({ handle }) => handle === query.toLowerCase());
  const { data = [] } = useQuery({
    queryKey: ["files", where.roomId, where.handle, "matches", query],
    queryFn: async ({ signal }) => (await import("../review/queries.ts")).findFiles(where, query, signal),
    placeholderData: keepPreviousData,
    retry: false,
    enabled,
  });
  return (enabled ? data.slice(0, MAX_FILES) : []).map(({ path }) => {
    const cut = path.lastIndexOf("/") + 1;
    return { name: path.slice(cut), detail: path.slice(0, cut), words: `\`${path}\`` };
  });
}
