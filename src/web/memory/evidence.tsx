import { useMutation } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { clsx } from "clsx";
import { ChevronRight, ThumbsDown, ThumbsUp } from "lucide-react";
import type { ReactNode } from "react";
import { isRemark } from "../../seal/documents/payloads.ts";
import { type Envelope, signerOf } from "../../seal/envelope/envelope.ts";
import type { Report, Standing } from "../../seal/resolver/results.ts";
import { useMe } from "../connection/queries.ts";
import { Button } from "../ui/button.tsx";
import { cardClass, Section } from "../ui/section.tsx";
import { Problem } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";
import { Signer } from "./byline.tsx";
import { useMemberKeys } from "./mirror.ts";
import { publish } from "./signing.ts";

/** What trusted members have found, and the way to add one's own finding. */
export function Evidence({ document, standing }: { document: Envelope; standing: Standing }): ReactNode {
  const { signals, reports = [] } = standing;
  const [me, keys] = [useMe(), useMemberKeys()];
  const isMine = (did: string): boolean => keys.some((key) => key.did === did && key.personId === me.id);
  const isOwn = isMine(signerOf(document));
  const myVote = reports.find(({ signer }) => isMine(signer))?.success;
  const reporting = useMutation({
    mutationFn: (success: boolean) => publish({ type: "outcome", payload: { target: document.hash, success } }),
    onSuccess: () => toast("Recorded. Your latest report is the one that counts."),
  });
  const voteButton = (success: boolean, label: string): ReactNode => (
    <Button
      icon={success ? ThumbsUp : ThumbsDown}
      variant={myVote === success ? "primary" : "secondary"}
      aria-pressed={myVote === success}
      disabled={reporting.isPending}
      onClick={() => myVote !== success && reporting.mutate(success)}
    >
      {label}
    </Button>
  );
  if (isRemark(document.type)) return null;
  return (
    <Section title="Grounding">
      <div className={clsx(cardClass, "flex flex-col gap-4 p-4")}>
        <p>{describeGrounding(standing)}</p>
        <Tallies
          of={{
            For: signals.successes,
            Against: signals.failures,
            Corroborated: signals.corroboration,
            "Built on": signals.utility,
          }}
        />
        {reports.length > 0 && (
          <ul aria-label="Reports" className="divide-y border-y">
            {reports.map((report) => (
              <ReportRow key={report.hash} report={report} isMine={isMine(report.signer)} />
            ))}
          </ul>
        )}
        <div className="grid auto-cols-fr grid-flow-col gap-2">
          {(!isOwn || myVote === false) && voteButton(true, isOwn ? "It works again" : "It worked")}
          {voteButton(false, isOwn ? "It failed for me" : "It did not")}
        </div>
        <Problem error={reporting.error} />
      </div>
    </Section>
  );
}

const REPORTED: Record<Report["kind"], [success: string, failure: string]> = {
  checks: ["followed it, and the checks passed", "followed it, and the checks failed"],
  outcome: ["says it worked", "says it did not work"],
  review: ["passed it in review", "failed it in review"],
  author: ["", "says it failed, as its author"],
};

function ReportRow({
  report: { hash, signer, kind, success },
  isMine,
}: {
  report: Report;
  isMine: boolean;
}): ReactNode {
  return (
    <li>
      <Link to="/memory/documents/$hash" params={{ hash }} className="flex min-h-11 items-center gap-2 py-2 text-sm">
        <span className="wrap-anywhere min-w-0 flex-1">
          <Signer did={signer} /> {REPORTED[kind][success ? 0 : 1]}
          {isMine && <span className="text-muted"> (your vote)</span>}
        </span>
        <ChevronRight className="size-4 shrink-0 text-muted" />
      </Link>
    </li>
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

function describeGrounding({ groundingDepth: depth, passedChecks, marks }: Standing): string {
  if (marks.includes("failing")) return "The reports against it outweigh those for it.";
  if (depth === null) return "No other member has reported that it works.";
  if (passedChecks) return "Work that followed it passed a repository's checks.";
  if (depth === 0) return "Someone other than its author says that it worked. No checks have passed with it.";
  return `It rests on a document that worked, ${depth === 1 ? "one citation" : `${depth} citations`} away.`;
}
