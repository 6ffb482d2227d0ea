import { clsx } from "clsx";
import { Check, ChevronsUpDown, LoaderCircle, Minus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Card } from "../../protocol/cards.ts";
import type { Step } from "../../protocol/messages.ts";
import { Receipt } from "../cards/receipt.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { counted } from "../ui/words.ts";
import { Bubble } from "./bubble.tsx";

const FOLD_ABOVE = 12;
const SHOWN_WHEN_FOLDED = 6;

const MARKS = {
  running: { Icon: LoaderCircle, style: "animate-spin" },
  unfinished: { Icon: Minus, style: "" },
  done: { Icon: Check, style: "" },
  failed: { Icon: X, style: "text-danger-ink" },
};

/** What an agent said and did on its way to an answer, with the turn's receipts after the last thing it did. */
export function Steps({ steps, receipts = [], live }: { steps: Step[]; receipts?: Card[]; live?: boolean }): ReactNode {
  const [unfolded, setUnfolded] = useState(false);
  const hidden = live || unfolded || steps.length <= FOLD_ABOVE ? 0 : steps.length - SHOWN_WHEN_FOLDED;
  const afterTools = Math.max(hidden, steps.findLastIndex(({ kind }) => kind === "tool") + 1);
  const inPlace = receiptsInPlace(steps, receipts);
  const drawn = (from: number, to?: number): ReactNode =>
    steps.slice(from, to).map((step, index) => {
      const card = inPlace.get(from + index);
      return card ? <TurnReceipt key={card.id} card={card} /> : <StepView key={from + index} step={step} live={live} />;
    });
  const placed = new Set([...inPlace].flatMap(([index, card]) => (index < hidden ? [] : card)));
  return (
    <>
      {hidden > 0 && (
        <button
          type="button"
          onClick={() => setUnfolded(true)}
          className="flex items-center gap-2 pl-2 text-[0.8125rem] text-muted pointer-coarse:min-h-11 hover:text-ink"
        >
          <ChevronsUpDown className="size-3.5" /> Show {counted(hidden, "earlier step")}
        </button>
      )}
      {drawn(hidden, afterTools)}
      {receipts.map((card) => !placed.has(card) && <TurnReceipt key={card.id} card={card} />)}
      {drawn(afterTools)}
    </>
  );
}

/** Each use of these tools is one card, so they pair up in order. An approval cannot be told from a call that needed none. */
function receiptsInPlace(steps: Step[], receipts: Card[]): Map<number, Card> {
  const unplaced: Record<"question" | "plan", Card[]> = {
    question: receipts.filter(({ kind }) => kind === "question"),
    plan: receipts.filter(({ kind }) => kind === "plan"),
  };
  return new Map(
    steps.flatMap((step, index) => {
      const card = step.kind === "tool" && step.asks && unplaced[step.asks]?.shift();
      return card ? [[index, card] as const] : [];
    }),
  );
}

function TurnReceipt({ card }: { card: Card }): ReactNode {
  return (
    <div className="w-full max-w-xl">
      <Receipt card={card} />
    </div>
  );
}

function StepView({ step, live }: { step: Step; live: boolean | undefined }): ReactNode {
  if (step.kind === "text") {
    return (
      step.text.trim() && (
        <Bubble>
          <Markdown text={step.text} />
        </Bubble>
      )
    );
  }
  const state = step.state === "running" && !live ? "unfinished" : step.state;
  const { Icon, style } = MARKS[state];
  return (
    <p title={step.label} className="flex max-w-full items-center gap-2 pl-2 text-[0.8125rem] text-muted">
      <Icon role="img" aria-label={state} className={clsx("size-3.5 shrink-0", style)} />
      <span className="truncate">
        <span className="font-medium">{step.tool}</span> <span className="font-mono text-xs">{step.label}</span>
      </span>
    </p>
  );
}
