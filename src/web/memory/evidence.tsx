import { useMutation } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { clsx } from "clsx";
import { ThumbsDown, ThumbsUp } from "lucide-react";
import type { ReactNode } from "react";
import { isRemark } from "../../seal/documents/payloads.ts";
import { type Envelope, signerOf } from "../../seal/envelope/envelope.ts";
import type { Standing } from "../../seal/resolver/results.ts";
import { useMe } from "../connection/queries.ts";
import { Button } from "../ui/button.tsx";
import { cardClass, Section } from "../ui/section.tsx";
import { Problem } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";
import { useMemberKey } from "./mirror.ts";
import { publish } from "./signing.ts";

/** What trusted members have found, and the way to add one's own finding. */
export function Evidence({ document, standing }: { document: Envelope; standing: Standing }): ReactNode {
  const { groundingDepth, signals, supersededBy } = standing;
  const isOwn = useMemberKey(signerOf(document))?.personId === useMe().id;
  const reporting = useMutation({
    mutationFn: (success: boolean) => publish({ type: "outcome", payload: { target: document.hash, success } }),
    onSuccess: () => toast("Recorded. Your latest report is the one that counts."),
  });
  if (isRemark(document.type)) return null;
  return (
    <Section title="Grounding">
      <div className={clsx(cardClass, "flex flex-col gap-4 p-4")}>
        <p>
          {describeGrounding(groundingDepth)}{" "}
          {supersededBy && (
            <Link to="/memory/documents/$hash" params={{ hash: supersededBy }} className="text-accent-ink underline">
              A newer document replaces it.
            </Link>
          )}
        </p>
        <Tallies
          of={{
            For: signals.successes,
            Against: signals.failures,
            Corroborated: signals.corroboration,
            "Built on": signals.utility,
          }}
        />
        {!isOwn && (
          <div className="grid grid-cols-2 gap-2">
            <Button icon={ThumbsUp} disabled={reporting.isPending} onClick={() => reporting.mutate(true)}>
              It worked
            </Button>
            <Button icon={ThumbsDown} disabled={reporting.isPending} onClick={() => reporting.mutate(false)}>
              It did not
            </Button>
          </div>
        )}
        <Problem error={reporting.error} />
      </div>
    </Section>
  );
}

export function Tallies({ of }: { of: Record<string, number> }): ReactNode {
  return (
    <dl className="grid auto-cols-fr grid-flow-col gap-1 text-center">
      {Object.entries(of).map(([name, count]) => (
        <div key={name} className="flex flex-col-reverse justify-end">
          <dt className="text-muted text-xs">{name}</dt>
          <dd className="font-semibold text-lg tabular-nums">{count}</dd>
        </div>
      ))}
    </dl>
  );
}

function describeGrounding(depth: number | null): string {
  if (depth === null) return "No other member has reported that it works.";
  if (depth === 0) return "Someone other than its author followed it, and it worked.";
  return `It rests on a tested document, ${depth === 1 ? "one citation" : `${depth} citations`} away.`;
}
