import { api, newClientId, untilAnswered } from "../../client/index.ts";
import { changeText, repoName } from "../../protocol/work-values.ts";
import { WRITES } from "./this-room.ts";
import { type Verb, verb } from "./verb.ts";

export const proposeChange: Verb = verb({
  name: "propose_change",
  title: "Propose a change",
  description:
    "Write down a fix, an improvement or a feature for a worker to turn into a pull request. It appears in this room, " +
    "and runs only when a person chooses to run it. Everyone on the hub can read it.",
  scope: "room",
  readByWholeHub: true,
  annotations: WRITES,
  input: changeText.extend({
    body: changeText.shape.body.describe("Enough to work from without this conversation"),
    repo: repoName.optional().describe("OWNER/NAME. Needed only if the hub has several repositories"),
  }),
  async handler(change, { hub, turn, signal }) {
    const request = { params: { id: turn.room.id }, body: { ...change, clientId: newClientId() }, signal };
    const { id } = await untilAnswered(() => hub.call(api.proposeChange, request), signal);
    return `Proposed as ${id}. The room now shows it, with a button that runs it.`;
  },
});
