import { Plus, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { z } from "zod";
import { newClientId } from "../../client/client-id.ts";
import { type FieldType, fieldType, type NewField } from "../../protocol/artifacts.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { Select, TextArea, TextField } from "../ui/field.tsx";
import { Confirm } from "../ui/sheet.tsx";
import { Tick } from "./form-input.tsx";

/** A field as it is being typed. */
export const fieldDraft = z.object({
  id: z.string(),
  label: z.string(),
  type: fieldType,
  required: z.boolean(),
  options: z.string(),
  min: z.string(),
  max: z.string(),
});
type FieldDraft = z.infer<typeof fieldDraft>;

const TYPES: Record<FieldType, string> = {
  text: "Short text",
  long_text: "Long text",
  number: "Number",
  date: "Date",
  yes_no: "Yes or no",
  choice: "One choice",
  choices: "Several choices",
};

export function blankField(): FieldDraft {
  return { id: newClientId(), label: "", type: "text", required: false, options: "", min: "", max: "" };
}

export function asField({ label, type, required, options, min, max }: FieldDraft): NewField {
  const bound = (typed: string): number | undefined => (type === "number" && typed ? Number(typed) : undefined);
  const lines = hasOptions(type) ? options.split("\n").filter((line) => line.trim()) : [];
  return { label, type, required, options: lines, min: bound(min), max: bound(max) };
}

function hasOptions(type: FieldType): boolean {
  return type === "choice" || type === "choices";
}

export function FormBuilder({
  fields,
  onChange,
}: {
  fields: FieldDraft[];
  onChange(all: FieldDraft[]): void;
}): ReactNode {
  const [removing, setRemoving] = useState<FieldDraft>();
  const remove = async ({ id }: FieldDraft): Promise<void> => onChange(fields.filter((field) => field.id !== id));
  return (
    <>
      {fields.map((field, index) => {
        const edit = (change: Partial<FieldDraft>): void => onChange(fields.with(index, { ...field, ...change }));
        const bind = (name: "label" | "type" | "options" | "min" | "max") => ({
          value: field[name],
          onChange: ({ target }: { target: { value: string } }) => edit({ [name]: target.value }),
        });
        return (
          <fieldset
            key={field.id}
            aria-label={`Field ${index + 1}`}
            className="flex min-w-0 flex-col gap-3 rounded-2xl border p-3"
          >
            <TextField label="Question" required maxLength={300} {...bind("label")} />
            <div className="grid grid-cols-[1fr_auto_auto] items-end gap-x-3">
              <Select label="Answer type" {...bind("type")}>
                {Object.entries(TYPES).map(([type, name]) => (
                  <option key={type} value={type}>
                    {name}
                  </option>
                ))}
              </Select>
              <Tick
                type="checkbox"
                label="Required"
                checked={field.required}
                onChange={() => edit({ required: !field.required })}
              />
              <IconButton
                icon={Trash2}
                label={`Remove field ${index + 1}`}
                disabled={fields.length === 1}
                onClick={() => (field.label || field.options ? setRemoving(field) : remove(field))}
              />
            </div>
            {hasOptions(field.type) && <TextArea label="Options, one on each line" required {...bind("options")} />}
            {field.type === "number" && (
              <div className="grid grid-cols-2 gap-3">
                <TextField label="At least" type="number" step="any" {...bind("min")} />
                <TextField label="At most" type="number" step="any" {...bind("max")} />
              </div>
            )}
          </fieldset>
        );
      })}
      <Button icon={Plus} onClick={() => onChange([...fields, blankField()])}>
        Add a field
      </Button>
      {removing && (
        <Confirm
          title="Remove this field?"
          action="Remove"
          run={() => remove(removing)}
          onClose={() => setRemoving(undefined)}
        >
          {removing.label}
        </Confirm>
      )}
    </>
  );
}
