import { z } from "zod";
import { api, newClientId, untilAnswered } from "../../../client/index.ts";
import { type ArtifactChange, artifactChange, artifactSetup } from "../../../protocol/artifacts.ts";
import { LIMITS } from "../../../protocol/values.ts";
import { uploadLocalFile } from "../media.ts";
import { READS, WRITES } from "../this-room.ts";
import { type Verb, type VerbContext, verb } from "../verb.ts";
import { summaryView, wholeView } from "./model-view.ts";

const artifact_id = z.string().min(1).describe("From artifact_list, or from a message that refers to it");
const target = {
  artifact_id,
  base_version: z.number().int().min(1).describe("The version you last read. If it has changed since, this is refused"),
};

async function save(
  { hub, turn, signal }: VerbContext,
  input: { artifact_id: string; base_version: number },
  change: ArtifactChange,
): Promise<object> {
  const params = { id: turn.room.id, artifactId: input.artifact_id };
  const body = { clientId: newClientId(), baseVersion: input.base_version, change };
  return wholeView(await untilAnswered(() => hub.call(api.changeArtifact, { params, body, signal }), signal));
}

export const artifactVerbs: Verb[] = [
  verb({
    name: "artifact_create",
    title: "Start shared work",
    description: "Start a chess board, a form or an image board in this room, and post a message that opens it.",
    scope: "room",
    annotations: WRITES,
    input: z.object({
      title: z.string().min(1).describe("A few words"),
      setup: artifactSetup.describe("Its kind, and what it starts with"),
    }),
    async handler({ title, setup }, { hub, turn, signal }) {
      const [params, clientId] = [{ id: turn.room.id }, newClientId()];
      const creating = { params, body: { clientId, title, setup }, signal };
      const artifact = await untilAnswered(() => hub.call(api.createArtifact, creating), signal);
      const posting = { params, body: { clientId, artifactIds: [artifact.id] }, signal };
      await untilAnswered(() => hub.call(api.postMessage, posting), signal);
      return wholeView(artifact);
    },
  }),
  verb({
    name: "artifact_list",
    title: "List shared work",
    description: "This room's chess boards, forms and image boards, newest first.",
    scope: "room",
    annotations: READS,
    input: z.object({ before: z.string().optional().describe("The last page's next, for earlier ones") }),
    async handler({ before }, { hub, turn, signal }) {
      const request = { params: { id: turn.room.id }, query: { before }, signal };
      const { items, next } = await hub.call(api.listArtifacts, request);
      return { items: items.map(summaryView), next };
    },
  }),
  verb({
    name: "artifact_read",
    title: "Read shared work",
    description:
      "A game's position, legal moves and PGN; a form's fields and responses; or a board's images and comments. " +
      "To look at an image, give its attachment to fetch_attachment and read the file.",
    scope: "room",
    annotations: READS,
    input: z.object({
      artifact_id,
      version: z.number().int().min(1).optional().describe("By default, the current one"),
    }),
    async handler({ artifact_id: artifactId, version }, { hub, turn, signal }) {
      const request = { params: { id: turn.room.id, artifactId }, query: { version }, signal };
      return wholeView(await hub.call(api.getArtifact, request));
    },
  }),
  verb({
    name: "artifact_update",
    title: "Change shared work",
    description:
      "Make one change, as yourself, and get the new version. Chess takes move, resign and draw. A form takes respond " +
      "and withdraw. An image board takes caption, comment, remove_image and remove_comment. All take rename and reopen.",
    scope: "room",
    annotations: WRITES,
    input: z.object({ ...target, change: artifactChange.describe("What to do") }),
    handler: (input, context) => save(context, input, input.change),
  }),
  verb({
    name: "artifact_add_image",
    title: "Add an image",
    description: "Put a PNG, JPEG, GIF or WebP on an image board: one that was sent in this room, or a local file.",
    scope: "room",
    localPath: "path",
    localPathNeedsExemption: true,
    annotations: WRITES,
    input: z.object({
      ...target,
      attachment_id: z.string().min(1).optional().describe("An image that was sent in this room"),
      path: z
        .string()
        .min(1)
        .optional()
        .describe(`Or a file on this machine, of up to ${LIMITS.attachmentBytes / 2 ** 20} MiB`),
      caption: z.string().default("").describe("Shown under it"),
    }),
    async handler({ attachment_id, path, caption, ...input }, context) {
      if (attachment_id && path) throw new Error("Give attachment_id or path, not both.");
      const attachmentId = path ? (await uploadLocalFile(path, context)).id : attachment_id;
      if (!attachmentId) throw new Error("Give attachment_id or path.");
      return save(context, input, { action: "add_image", attachmentId, caption });
    },
  }),
  verb({
    name: "artifact_close",
    title: "Close shared work",
    description: "Close it to changes. It stays readable, and any member can reopen it.",
    scope: "room",
    annotations: WRITES,
    input: z.object(target),
    handler: (input, context) => save(context, input, { action: "close" }),
  }),
];
