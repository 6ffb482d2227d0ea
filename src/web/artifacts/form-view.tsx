import { clsx } from "clsx";
import { type ReactNode, useState } from "react";
import type { Form as FormContent, FormValues } from "../../protocol/artifacts.ts";
import { useMe } from "../connection/queries.ts";
import { useRoom } from "../connection/rooms.ts";
import { Avatar, Name } from "../ui/avatar.tsx";
import { Button } from "../ui/button.tsx";
import { Form } from "../ui/field.tsx";
import { cardClass, Section } from "../ui/section.tsx";
import { Problem } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import { FormInput, shown } from "./form-input.tsx";
import type { ViewProps } from "./kinds.tsx";
import { useChange } from "./queries.ts";

export function FormView({ artifact, content, readOnly }: ViewProps<FormContent>): ReactNode {
  const { description, fields, responses } = content;
  const me = useMe();
  const memberCount = useRoom(artifact.roomId)?.members.length;
  const mine = responses.find(({ by }) => by.id === me.id);
  const [draft, setDraft] = useState<FormValues>();
  const changing = useChange(artifact, () => setDraft(undefined));
  const values = draft ?? Object.fromEntries(fields.map(({ key }) => [key, null]));
  const isEditing = !readOnly && (draft !== undefined || !mine);
  return (
    <>
      {description && <p className="wrap-anywhere whitespace-pre-wrap px-1">{description}</p>}
      {isEditing && (
        <Form
          aria-label="Your response"
          className={clsx(cardClass, "p-4")}
          onSubmit={() => changing.mutate({ action: "respond", values })}
        >
          {fields.map((field) => (
            <FormInput
              key={field.key}
              field={field}
              value={values[field.key] ?? null}
              onChange={(value) => setDraft({ ...values, [field.key]: value })}
            />
          ))}
          <Problem error={changing.error} />
          <Button type="submit" variant="primary" busy={changing.isPending}>
            Send response
          </Button>
          {mine && <Button onClick={() => setDraft(undefined)}>Cancel</Button>}
        </Form>
      )}
      <Section
        title={`Responses: ${responses.length}${memberCount ? ` of ${memberCount}` : ""}`}
        hint="Everyone in this room can read them."
      >
        {responses.map((response) => (
          <article key={response.by.id} className={clsx(cardClass, "flex flex-col gap-3 p-4")}>
            <div className="flex items-center gap-2 font-medium">
              <Avatar of={response.by} size="small" />
              <Name of={response.by} />
              <Time at={response.at} className="ml-auto shrink-0 font-normal text-muted text-xs" />
            </div>
            <dl className="wrap-anywhere flex flex-col gap-2">
              {fields.map(({ key, label }) => (
                <div key={key}>
                  <dt className="text-muted text-sm">{label}</dt>
                  <dd className="whitespace-pre-wrap">{shown(response.values[key] ?? null) || "—"}</dd>
                </div>
              ))}
            </dl>
            {response === mine && !readOnly && !isEditing && (
              <>
                <Problem error={changing.error} />
                <div className="grid grid-cols-2 gap-2">
                  <Button onClick={() => setDraft(response.values)}>Change</Button>
                  <Button busy={changing.isPending} onClick={() => changing.mutate({ action: "withdraw" })}>
                    Take back
                  </Button>
                </div>
              </>
            )}
          </article>
        ))}
      </Section>
    </>
  );
}
