import { CircleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Switch } from "../ui/field.tsx";
import { Problem } from "../ui/states.tsx";
import { inPlainWords } from "../ui/words.ts";

/** What a program printed, in its own lines. It opens at the end, where the cause usually is. */
export function Output({ text }: { text: string }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <div tabIndex={0} className="flex max-h-48 flex-col-reverse overflow-auto rounded-xl bg-sunken text-ink">
      <pre className="wrap-anywhere whitespace-pre-wrap px-3 py-2.5 text-[0.8125rem] leading-5">{text}</pre>
    </div>
  );
}

/** A refusal whose first line is a sentence, and whose other lines are git's or a hook's. */
export function Refusal({ error }: { error: Error | string | null | undefined }): ReactNode {
  const [sentence, ...lines] = (typeof error === "string" ? error : error ? inPlainWords(error) : "").split("\n");
  if (lines.length === 0) return <Problem error={sentence} />;
  return (
    <div role="alert" className="flex flex-col gap-2 rounded-xl bg-danger-soft p-2 text-danger-ink text-sm">
      <p className="wrap-anywhere flex gap-2 px-1">
        <CircleAlert className="mt-0.5 size-4 shrink-0" />
        {sentence}
      </p>
      <Output text={lines.join("\n").trim()} />
    </div>
  );
}

interface ChoiceProps {
  label: string;
  on: boolean;
  onChange(on: boolean): void;
  children?: ReactNode;
}

export function Choice({ children, ...control }: ChoiceProps): ReactNode {
  return (
    <div className="flex items-center gap-3">
      <div className="min-w-0 flex-1 text-sm">
        <p className="font-medium">{control.label}</p>
        {children && <p className="wrap-anywhere text-muted">{children}</p>}
      </div>
      <Switch {...control} />
    </div>
  );
}

export function HooksChoice({ hooks, ...control }: { hooks: string[] } & Omit<ChoiceProps, "label">): ReactNode {
  if (hooks.length === 0) return null;
  return (
    <Choice label="Run the project's hooks" {...control}>
      {hooks.join(", ")}. Hooks run on your machine, as you, and can run code that the agent wrote.
    </Choice>
  );
}
