import { join } from "node:path";
import { api } from "../../src/client/index.ts";
import { hostInProcess } from "./host.ts";
import { registerAgent, testHub } from "./hub.ts";
import { createMachine } from "./machine.ts";
import { testModel } from "./model.ts";
import { gitProject } from "./project.ts";

/**
 * A hub, its admin `olivia`, and her agent `claude` under a real `canon host`, on the real runtime and a scripted model.
 * `flags` and `env` go to the host. Give `hub` and `owner` to use those of the test, and `files` for the project's.
 */
export async function testAgent({ flags = [], env = {}, files, name, start = true, inProcess, ...given } = {}) {
  const hub = given.hub ?? (await testHub());
  const owner = given.owner ?? (await hub.person("olivia"));
  const model = given.model ?? (await testModel());
  const agent = await registerAgent(owner, name);
  const machine = createMachine({ ...model.env, ...agent.env, ...env });
  const project = gitProject(join(machine.home, "project"), files);
  const room = await owner.createRoom([agent]);
  const events = await owner.listen();
  const startHost = (more = [], options) => {
    const args = ["--cwd", project, "--default-execution-mode", "locked", ...flags, ...more];
    return inProcess
      ? hostInProcess(machine, model, args, { ...inProcess, ...options })
      : machine.serve(["host", ...args], options);
  };
  const params = (where) => ({ id: where.id, handle: agent.handle });

  /** The answer or notice for a message, if the owner is in its room. */
  const replyTo = (message) => events.next("message.created", (each) => each.turnId && each.replyTo?.id === message.id);

  /** In a room of more than two, the agent is mentioned. */
  const send = (text, { as = owner, in: where = room, ...more } = {}) =>
    as.say(where, where.members.length > 2 ? `@${agent.handle} ${text}` : text, more);

  const session = async (where = room) => (await owner.call(api.getSession, { params: params(where) })).private;

  return {
    ...{ hub, owner, model, agent, machine, project, room, events, startHost, send, replyTo, session, params },
    host: start ? await startHost() : undefined,
    ask: async (text, options) => replyTo(await send(text, options)),
    /** The next card that opens where the owner can see it. */
    nextCard: () => events.next("card.updated", ({ state, roomId }) => state === "open" && roomId),
    async confirmSetup(changes, where = room) {
      const { setup, descriptor } = await session(where);
      return owner.call(api.confirmSetup, {
        params: params(where),
        body: { ...(setup ?? descriptor.defaults), ...changes },
      });
    },
  };
}

/** The same in this process, on the in-memory runtime. `options` go to `startHost`. */
export function quickAgent({ options = {}, ...given } = {}) {
  return testAgent({ ...given, inProcess: options });
}
