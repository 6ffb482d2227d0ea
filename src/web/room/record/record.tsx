import { ChevronsUpDown, Files } from "lucide-react";
import { memo, type ReactNode, use, useDeferredValue, useMemo } from "react";
import type { Part } from "../../../protocol/parts.ts";
import { useLiveText } from "../../connection/live-turns.ts";
import { Markdown } from "../../ui/markdown.tsx";
import { counted } from "../../ui/words.ts";
import { type Entry, entriesOf } from "./entries.ts";
import { Row } from "./row.tsx";
import { type Source, SourceContext, useOpen } from "./source.ts";
import { StepRow } from "./step-row.tsx";

const ROWS_OF_A_SUBAGENT = 12;
const MOST_ROWS = 300;

const folds = new Map<string, number>();

/** How many rows are folded away. It stays as it first was, so that none vanishes from under a reader as more come. */
function foldOf(key: string, length: number, rows: number): number {
  const kept = folds.get(key);
  if (kept !== undefined && rows > 0 && length - kept <= MOST_ROWS) return kept;
  const fold = length > rows * 1.5 ? length - rows : 0;
  folds.set(key, fold);
  return fold;
}

/** Past `rows`, and a few more, the earlier ones are folded away. */
export function Record({ source, name, rows }: { source: Source; name: string; rows: number }): ReactNode {
  return (
    <SourceContext value={source}>
      <Entries parentId={null} name={name} rows={rows} />
    </SourceContext>
  );
}

function Entries({ parentId, name, rows }: { parentId: string | null; name: string; rows: number }): ReactNode {
  const { id, parts, live } = use(SourceContext);
  const [unfolded, unfold] = useOpen(`all ${parentId}`);
  const [entries, parents] = useMemo(() => {
    // While the turn runs, its task list is pinned instead.
    const own = parts.filter((part) => part.parentId === parentId && !(live && !parentId && part.kind === "tasks"));
    return [entriesOf(own), new Set(parts.map((part) => part.parentId))];
  }, [parts, parentId, live]);
  const hidden = unfolded ? 0 : foldOf(`${id} ${entries[0]?.part.id}`, entries.length, rows);
  const steps = entries.slice(0, hidden).reduce((sum, { run }) => sum + (run?.length ?? 1), 0);
  if (entries.length === 0) return null;
  return (
    <ol aria-label={name} className="flex w-full min-w-0 flex-col">
      {hidden > 0 && (
        <Row
          icon={<ChevronsUpDown />}
          label={`Show ${counted(steps, hidden < entries.length ? "earlier step" : "step")}`}
          onToggle={unfold}
        />
      )}
      {entries.map(
        (entry, index) =>
          (index >= hidden || entry.part.kind === "steer") && (
            <EntryView key={entry.part.id} {...entry} isParent={parents.has(entry.part.id)} />
          ),
      )}
    </ol>
  );
}

const EntryView = memo(function EntryView({ isParent, ...entry }: Entry & { isParent: boolean }): ReactNode {
  const { part } = entry;
  const isTurn = use(SourceContext).kind === "turn";
  if (entry.run) return <Run {...entry} />;
  if (part.kind === "text") return <Said part={part} />;
  if (part.kind === "steer") return <Steer part={part} />;
  if (part.kind === "notice" && isTurn) return <Line label={part.label} />;
  return (
    <StepRow part={part}>
      {isParent ? <Entries parentId={part.id} name={`Steps of ${part.label}`} rows={ROWS_OF_A_SUBAGENT} /> : undefined}
    </StepRow>
  );
});

function Run({ part, run, label }: { part: Part; run: Part[]; label: string }): ReactNode {
  const [open, toggle] = useOpen(`run ${part.id}`);
  return (
    <Row icon={<Files />} label={label} open={open} onToggle={toggle}>
      <ol aria-label={label}>
        {run.map((each) => (
          <StepRow key={each.id} part={each} />
        ))}
      </ol>
    </Row>
  );
}

function Said({ part: { id, text: stored = "", state } }: { part: Part }): ReactNode {
  const streamed = useLiveText(use(SourceContext).id, id);
  const text = useDeferredValue(state === "running" && streamed.length > stored.length ? streamed : stored);
  return (
    text.trim() && (
      <li className="px-1 py-1.5">
        <Markdown text={text} />
      </li>
    )
  );
}

function Steer({ part: { messageId = "", label } }: { part: Part }): ReactNode {
  const drawn = use(SourceContext).drawSteer?.(messageId);
  return drawn ? <li className="pb-2">{drawn}</li> : <Line label={label || "A message was read here"} />;
}

function Line({ label }: { label: string }): ReactNode {
  return (
    <li className="wrap-anywhere flex items-center gap-3 py-1.5 text-center text-muted text-xs before:h-px before:min-w-4 before:flex-1 before:bg-line after:h-px after:min-w-4 after:flex-1 after:bg-line">
      {label}
    </li>
  );
}
