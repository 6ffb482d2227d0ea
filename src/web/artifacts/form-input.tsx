import { type ChangeEvent, type ComponentProps, type ReactNode, useId } from "react";
import type { FormField, FormValue } from "../../protocol/artifacts.ts";
import { TextArea, TextField } from "../ui/field.tsx";

interface FormInputProps {
  field: FormField;
  value: FormValue;
  onChange(value: FormValue): void;
}

export function FormInput({ field, value, onChange }: FormInputProps): ReactNode {
  const name = useId();
  const { type, required, min, max } = field;
  const label = required ? field.label : `${field.label} (optional)`;
  const typed = {
    label,
    required,
    hint: boundsOf(field),
    value: String(value ?? ""),
    onChange: ({ target }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) => onChange(target.value),
  };
  if (type === "long_text") return <TextArea {...typed} />;
  if (type === "number") return <TextField {...typed} type="number" step="any" min={min} max={max} />;
  if (type === "date") return <TextField {...typed} type="date" max="9999-12-31" />;
  if (type === "text") return <TextField {...typed} />;

  const chosen = Array.isArray(value) ? value : [shown(value)];
  function toggle(option: string): void {
    const wasOn = chosen.includes(option);
    if (type !== "choices") onChange(wasOn && !required ? null : option);
    else onChange(field.options.filter((each) => (each === option ? !wasOn : chosen.includes(each))));
  }
  return (
    <fieldset className="min-w-0">
      <legend className="wrap-anywhere font-medium text-sm">{label}</legend>
      <div className="flex flex-wrap gap-x-6">
        {(type === "yes_no" ? ["Yes", "No"] : field.options).map((option) => (
          <Tick
            key={option}
            name={name}
            type={type === "choices" ? "checkbox" : "radio"}
            required={required && type !== "choices"}
            label={option}
            checked={chosen.includes(option)}
            readOnly
            onClick={() => toggle(option)}
          />
        ))}
      </div>
      {typed.hint && <p className="text-muted text-sm">{typed.hint}</p>}
    </fieldset>
  );
}

export function Tick({ label, ...input }: { label: string } & ComponentProps<"input">): ReactNode {
  return (
    <label className="wrap-anywhere flex min-h-11 cursor-pointer items-center gap-2 pointer-fine:min-h-9">
      <input {...input} className="size-4.5 shrink-0 accent-accent" />
      {label}
    </label>
  );
}

/** An answer in words. Empty if there is none. */
export function shown(value: FormValue): string {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  return Array.isArray(value) ? value.join(", ") : String(value ?? "");
}

function boundsOf({ type, min, max }: FormField): string | undefined {
  const unit = { number: "", choices: " choices" }[type as string] ?? " characters";
  if (min === undefined) return max === undefined ? undefined : `At most ${max}${unit}`;
  return max === undefined ? `At least ${min}${unit}` : `From ${min} to ${max}${unit}`;
}
