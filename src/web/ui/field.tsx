import { clsx } from "clsx";
import { ChevronDown } from "lucide-react";
import { type ComponentProps, type ReactNode, useId } from "react";

export const inputClass =
  "min-h-11 w-full min-w-0 rounded-xl border bg-surface px-3 py-2 -outline-offset-1 disabled:opacity-60 pointer-fine:min-h-10";

interface Labelled {
  label: string;
  hint?: ReactNode;
}

function Field({
  label,
  hint,
  control,
}: Labelled & { control(ids: { id: string; "aria-describedby"?: string }): ReactNode }): ReactNode {
  const id = useId();
  return (
    <div className="flex min-w-0 flex-col gap-1.5 text-left">
      <label htmlFor={id} className="font-medium text-sm">
        {label}
      </label>
      {control({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && (
        <p id={`${id}-hint`} className="wrap-anywhere text-muted text-sm">
          {hint}
        </p>
      )}
    </div>
  );
}

export function TextField({ label, hint, className, ...rest }: Labelled & ComponentProps<"input">): ReactNode {
  return (
    <Field
      label={label}
      hint={hint}
      control={(ids) => <input {...ids} {...rest} className={clsx(inputClass, className)} />}
    />
  );
}

export function TextArea({ label, hint, className, ...rest }: Labelled & ComponentProps<"textarea">): ReactNode {
  return (
    <Field
      label={label}
      hint={hint}
      control={(ids) => <textarea rows={3} {...ids} {...rest} className={clsx(inputClass, className)} />}
    />
  );
}

export function Select({ label, hint, ...rest }: Labelled & ComponentProps<"select">): ReactNode {
  return <Field label={label} hint={hint} control={(ids) => <BareSelect {...ids} {...rest} />} />;
}

export function BareSelect({ className, ...rest }: ComponentProps<"select">): ReactNode {
  return (
    <span className="relative grid items-center">
      <select {...rest} className={clsx(inputClass, "appearance-none truncate pr-9", className)} />
      <ChevronDown className="pointer-events-none absolute right-3 size-4 text-muted" />
    </span>
  );
}

export function Switch({
  label,
  on,
  onChange,
}: {
  label: string;
  on: boolean;
  onChange(on: boolean): void;
}): ReactNode {
  return (
    <button
      type="button"
      role="switch"
      aria-label={label}
      aria-checked={on}
      onClick={() => onChange(!on)}
      className="grid h-11 shrink-0 place-items-center rounded-full"
    >
      <span className={clsx("flex h-6.5 w-11 rounded-full p-0.5 transition-colors", on ? "bg-accent" : "bg-muted/50")}>
        <span className={clsx("size-5.5 rounded-full bg-white shadow transition-transform", on && "translate-x-4.5")} />
      </span>
    </button>
  );
}

/** The browser takes spaces for an answer. This has it point at a required field that holds nothing else. */
function pointsAtBlank(form: HTMLFormElement): boolean {
  const fields = [...form.querySelectorAll<HTMLInputElement>(":is(input, textarea):required")];
  const blank = fields.find(({ value }) => !value.trim());
  blank?.setCustomValidity("Fill this in.");
  blank?.reportValidity();
  blank?.addEventListener("input", () => blank.setCustomValidity(""), { once: true });
  return blank !== undefined;
}

/** Submits without leaving the page. */
export function Form({
  onSubmit,
  className,
  ...rest
}: Omit<ComponentProps<"form">, "onSubmit"> & { onSubmit(): void }): ReactNode {
  return (
    <form
      {...rest}
      className={clsx("flex flex-col gap-4", className)}
      onSubmit={(event) => {
        event.preventDefault();
        if (!pointsAtBlank(event.currentTarget)) onSubmit();
      }}
    />
  );
}
