import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { z } from "zod";
import {
  type Artifact,
  type ArtifactKind,
  type ArtifactSetup,
  artifactSetup,
  artifactsApi,
  type Side,
} from "../../protocol/artifacts.ts";
import { useDraft } from "../connection/drafts.ts";
import { useMe } from "../connection/queries.ts";
import { useRoom } from "../connection/rooms.ts";
import { hub } from "../connection/session.ts";
import { useWrite } from "../connection/use-write.ts";
import { Button } from "../ui/button.tsx";
import { Form, Select, TextArea, TextField } from "../ui/field.tsx";
import { KeptDraft } from "../ui/kept-draft.tsx";
import { Sheet } from "../ui/sheet.tsx";
import { Problem } from "../ui/states.tsx";
import { asField, blankField, FormBuilder, fieldDraft } from "./form-builder.tsx";
import { cannotPlay, KINDS } from "./kinds.tsx";
import { saveChange, useCanPlay } from "./queries.ts";

const typedSetup = z.object({
  title: z.string(),
  description: z.string(),
  fields: z.array(fieldDraft),
  seats: z.object({ white: z.string().optional(), black: z.string().optional() }),
});

interface Wanted {
  title: string;
  setup: ArtifactSetup;
}

interface NewArtifactProps {
  roomId: string;
  kind: ArtifactKind;
  onClose(): void;
}

export function NewArtifact({ roomId, kind, onClose }: NewArtifactProps): ReactNode {
  const me = useMe();
  const navigate = useNavigate();
  const members = useRoom(roomId)?.members ?? [];
  const partner = members.length === 2 ? members.find(({ id }) => id !== me.id) : undefined;
  const canPlay = useCanPlay(roomId, kind === "chess" ? members : []);
  const [firstField] = useState(blankField);
  const black = partner && canPlay(partner) ? partner.handle : undefined;
  const blank = { title: "", description: "", fields: [firstField], seats: { white: me.handle, black } };
  const draftName = `new-${kind}.${roomId}`;
  const [draft = blank, setDraft] = useDraft(draftName, typedSetup);
  const { title, description, fields, seats } = draft;
  const edit = (change: Partial<z.infer<typeof typedSetup>>): void => setDraft({ ...draft, ...change });

  function setup(): ArtifactSetup {
    if (kind === "form") return { kind, description, fields: fields.map(asField) };
    return kind === "chess" ? { kind, ...seats } : { kind };
  }
  const creating = useWrite(draftName, {
    send: (wanted: Wanted, clientId) =>
      hub.call(artifactsApi.createArtifact, { params: { id: roomId }, body: { ...wanted, clientId } }),
    reconcile,
    onSuccess: (made) => navigate({ to: "/rooms/$roomId/work/$artifactId", params: { roomId, artifactId: made.id } }),
  });

  const seat = (side: Side, label: string): ReactNode => (
    <Select
      label={label}
      value={seats[side] ?? ""}
      onChange={({ target }) => edit({ seats: { ...seats, [side]: target.value || undefined } })}
    >
      <option value="">Whoever moves</option>
      {members.map((member) => (
        <option key={member.id} value={member.handle} disabled={canPlay(member) === false}>
          {member.kind === "agent" ? `${member.name} (agent)` : member.name}
        </option>
      ))}
    </Select>
  );
  return (
    <Sheet title={`New ${KINDS[kind].name.toLowerCase()}`} onClose={onClose}>
      <Form onSubmit={() => creating.mutate({ title: title.trim() || KINDS[kind].name, setup: setup() })}>
        <KeptDraft name={draftName} />
        <TextField
          label="Title"
          placeholder={KINDS[kind].name}
          maxLength={200}
          value={title}
          onChange={({ target }) => edit({ title: target.value })}
        />
        {kind === "chess" && (
          <div className="grid grid-cols-2 gap-3">
            {seat("white", "White")}
            {seat("black", "Black")}
          </div>
        )}
        {members
          .filter((member) => canPlay(member) === false)
          .map(({ id, name }) => (
            <p key={id} className="text-muted text-sm">
              {cannotPlay(name)}
            </p>
          ))}
        {kind === "form" && (
          <>
            <TextArea
              label="Description"
              rows={2}
              value={description}
              onChange={({ target }) => edit({ description: target.value })}
            />
            <FormBuilder fields={fields} onChange={(all) => edit({ fields: all })} />
          </>
        )}
        <Problem error={creating.error} />
        <Button type="submit" variant="primary" busy={creating.isPending}>
          Create
        </Button>
      </Form>
    </Sheet>
  );
}

/** Questions and seats cannot be edited, so a first try that has others is closed, and the new one takes its place. */
async function reconcile(made: Artifact, { title, setup }: Wanted): Promise<Artifact | undefined> {
  const { content } = made;
  const asMade =
    content.kind === "chess" ? { kind: "chess", white: content.white?.handle, black: content.black?.handle } : content;
  const outline = (of: unknown): string =>
    JSON.stringify(artifactSetup.parse(of), (name, value) => (name === "key" ? undefined : value));
  const now = await hub.call(artifactsApi.getArtifact, { params: { id: made.roomId, artifactId: made.id }, query: {} });
  if (outline(asMade) === outline(setup))
    return now.title === title ? now : saveChange(now, { action: "rename", title });
  if (now.state === "open") await saveChange(now, { action: "close" });
  return undefined;
}
