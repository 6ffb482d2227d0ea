import { clsx } from "clsx";
import { type ReactNode, useId } from "react";
import { z } from "zod";
import type { Question } from "../../protocol/cards.ts";
import { useDraft } from "../connection/drafts.ts";
import { Button } from "../ui/button.tsx";
import { Form, inputClass } from "../ui/field.tsx";
import type { Answering } from "./answering.ts";

const typedChoices = z.array(z.object({ labels: z.array(z.string()), typed: z.string() }));
type Choice = z.infer<typeof typedChoices>[number];

const NOTHING: Choice = { labels: [], typed: "" };

export function QuestionForm({ questions, answering }: { questions: Question[]; answering: Answering }): ReactNode {
  const [choices = [], setChoices] = useDraft(answering.draft, typedChoices);
  const answers = questions.map(({ question }, index) => {
    const { labels, typed } = choices[index] ?? NOTHING;
    return [question, [...labels, typed.trim()].filter(Boolean).join(", ")] as const;
  });
  return (
    <Form onSubmit={() => answering.send({ answers: Object.fromEntries(answers) })}>
      {questions.map((question, index) => (
        <QuestionFields
          key={question.question}
          {...question}
          choice={choices[index] ?? NOTHING}
          onChange={(choice) =>
            setChoices(questions.map((_, each) => (each === index ? choice : (choices[each] ?? NOTHING))))
          }
        />
      ))}
      <div className="grid grid-cols-2 gap-2">
        <Button {...answering.button("deny")}>Skip</Button>
        <Button type="submit" variant="primary" disabled={answers.some(([, answer]) => !answer)}>
          Answer
        </Button>
      </div>
    </Form>
  );
}

function QuestionFields({
  question,
  options,
  multiSelect,
  choice,
  onChange,
}: Question & { choice: Choice; onChange(choice: Choice): void }): ReactNode {
  const group = useId();
  function pick(label: string, on: boolean): void {
    const others = choice.labels.filter((each) => each !== label);
    onChange(multiSelect ? { ...choice, labels: on ? [...others, label] : others } : { labels: [label], typed: "" });
  }
  const ownWords = options.length > 0 ? "Something else" : "Your answer";
  return (
    <fieldset className="flex min-w-0 flex-col gap-1.5">
      <legend className="wrap-anywhere mb-2 font-medium">{question}</legend>
      {options.map(({ label, description }) => (
        <label
          key={label}
          className="flex min-h-11 cursor-pointer items-center gap-3 rounded-xl border px-3 py-2 hover:bg-sunken/60 has-checked:border-accent has-checked:bg-accent-soft"
        >
          <input
            type={multiSelect ? "checkbox" : "radio"}
            name={group}
            className="size-4 shrink-0 accent-accent"
            checked={choice.labels.includes(label)}
            onChange={(event) => pick(label, event.target.checked)}
          />
          <span className="wrap-anywhere min-w-0">
            {label}
            <span className="block text-muted text-sm">{description}</span>
          </span>
        </label>
      ))}
      <input
        aria-label={ownWords}
        placeholder={ownWords}
        maxLength={5_000}
        className={clsx(inputClass, choice.typed && "border-accent")}
        value={choice.typed}
        onChange={(event) => onChange({ labels: multiSelect ? choice.labels : [], typed: event.target.value })}
      />
    </fieldset>
  );
}
