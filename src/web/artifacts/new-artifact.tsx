import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { newClientId } from "../../client/client-id.ts";
import { type ArtifactKind, type ArtifactSetup, artifactsApi, type Side } from "../../protocol/artifacts.ts";
import { useMe } from "../connection/queries.ts";
import { useRoom } from "../connection/rooms.ts";
import { hub } from "../connection/session.ts";
import { Button } from "../ui/button.tsx";
import { Form, Select, TextArea, TextField } from "../ui/field.tsx";
import { Sheet } from "../ui/sheet.tsx";
import { Problem } from "../ui/states.tsx";
import { asField, blankField, FormBuilder } from "./form-builder.tsx";
import { KINDS } from "./kinds.tsx";
import { remember } from "./queries.ts";

interface NewArtifactProps {
  roomId: string;
  kind: ArtifactKind;
  onClose(): void;
}

export function NewArtifact({ roomId, kind, onClose }: NewArtifactProps): ReactNode {
  const me = useMe();
  const navigate = useNavigate();
  const members = useRoom(roomId)?.members ?? [];
  const [clientId] = useState(newClientId);
  const [title, setTitle] = useState("");
  const [description, setDescription] = useState("");
  const [fields, setFields] = useState(() => [blankField()]);
  const [seats, setSeats] = useState<Partial<Record<Side, string>>>({
    white: me.handle,
    black: members.length === 2 ? members.find(({ id }) => id !== me.id)?.handle : undefined,
  });

  function setup(): ArtifactSetup {
    if (kind === "form") return { kind, description, fields: fields.map(asField) };
    return kind === "chess" ? { kind, ...seats } : { kind };
  }
  const creating = useMutation({
    async mutationFn() {
      const body = { clientId, title: title.trim() || KINDS[kind].name, setup: setup() };
      return remember(await hub.call(artifactsApi.createArtifact, { params: { id: roomId }, body }));
    },
    onSuccess: ({ id }) => navigate({ to: "/rooms/$roomId/work/$artifactId", params: { roomId, artifactId: id } }),
  });

  const seat = (side: Side, label: string): ReactNode => (
    <Select
      label={label}
      value={seats[side] ?? ""}
      onChange={({ target }) => setSeats({ ...seats, [side]: target.value || undefined })}
    >
      <option value="">Whoever moves</option>
      {members.map(({ id, handle, name, kind: memberKind }) => (
        <option key={id} value={handle}>
          {memberKind === "agent" ? `${name} (agent)` : name}
        </option>
      ))}
    </Select>
  );
  return (
    <Sheet title={`New ${KINDS[kind].name.toLowerCase()}`} onClose={onClose}>
      <Form onSubmit={() => creating.mutate()}>
        <TextField
          label="Title"
          placeholder={KINDS[kind].name}
          maxLength={200}
          value={title}
          onChange={({ target }) => setTitle(target.value)}
        />
        {kind === "chess" && (
          <div className="grid grid-cols-2 gap-3">
            {seat("white", "White")}
            {seat("black", "Black")}
          </div>
        )}
        {kind === "form" && (
          <>
            <TextArea
              label="Description"
              rows={2}
              value={description}
              onChange={({ target }) => setDescription(target.value)}
            />
            <FormBuilder fields={fields} onChange={setFields} />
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
