import { clsx } from "clsx";
import { type ReactNode, useState } from "react";
import { z } from "zod";
import type { Form as FormContent, FormValues } from "../../protocol/artifacts.ts";
import { discardDraft, useDraft } from "../connection/drafts.ts";
import { useMe } from "../connection/queries.ts";
import { useRoom } from "../connection/rooms.ts";
import { useWrite } from "../connection/use-write.ts";
import { Avatar, Name } from "../ui/avatar.tsx";
import { Button } from "../ui/button.tsx";
import { Form } from "../ui/field.tsx";
import { reveal } from "../ui/reveal.ts";
import { cardClass, Section } from "../ui/section.tsx";
import { Confirm } from "../ui/sheet.tsx";
import { Problem } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import { FormInput, shown } from "./form-input.tsx";
import type { ViewProps } from "./kinds.tsx";
import { saveChange } from "./queries.ts";

const typedValues = z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.array(z.string()), z.null()]));

export function FormView({ artifact, content, readOnly }: ViewProps<FormContent>): ReactNode {
  const { description, fields, responses } = content;
  const me = useMe();
  const memberCount = useRoom(artifact.roomId)?.members.length;
  const mine = responses.find(({ by }) => by.id === me.id);
  const draftName = `response.${artifact.id}`;
  const [draft, setDraft] = useDraft(draftName, typedValues);
  const [withdrawing, setWithdrawing] = useState(false);
  const changing = useWrite(draftName, { send: () => saveChange(artifact, { action: "respond", values }) });
  const values: FormValues = draft ?? Object.fromEntries(fields.map(({ key }) => [key, null]));
  const isEditing = !readOnly && (draft !== undefined || !mine);
  return (
    <>
      {description && <p className="wrap-anywhere whitespace-pre-wrap px-1">{description}</p>}
      {isEditing && (
        <Form
          ref={mine && reveal}
          aria-label="Your response"
          className={clsx(cardClass, "p-4")}
          onSubmit={() => changing.mutate()}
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
          {mine && <Button onClick={() => discardDraft(draftName)}>Cancel</Button>}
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
              <div className="grid grid-cols-2 gap-2">
                <Button onClick={() => setDraft(response.values)}>Change</Button>
                <Button onClick={() => setWithdrawing(true)}>Take back</Button>
              </div>
            )}
          </article>
        ))}
      </Section>
      {withdrawing && mine && (
        <Confirm
          title="Take your response back?"
          action="Take back"
          run={() => saveChange(artifact, { action: "withdraw" })}
          onClose={() => setWithdrawing(false)}
        >
          It leaves the form, and stays in the form's history.
        </Confirm>
      )}
    </>
  );
}
