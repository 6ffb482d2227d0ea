import type { ReactNode } from "react";
import { lessonFields } from "../../seal/documents/lesson.ts";
import { replacedHash } from "../../seal/documents/links.ts";
import type { Envelope } from "../../seal/envelope/envelope.ts";
import type { Standing } from "../../seal/resolver/results.ts";
import { Badge, type Tone } from "../ui/badge.tsx";
import { useMemberKey } from "./mirror.ts";

/** A member's handle or, for anyone else, both ends of their key. */
export function Signer({ did }: { did: string }): ReactNode {
  const account = useMemberKey(did)?.account;
  if (!account) return <span className="font-mono text-[0.8125rem]">{`${did.slice(8, 16)}…${did.slice(-6)}`}</span>;
  return (
    <span className="inline-flex items-center gap-1.5">
      @{account.handle}
      {account.kind === "agent" && <Badge>Agent</Badge>}
    </span>
  );
}

const MARKS: Record<Standing["marks"][number], [Tone, string]> = {
  superseded: ["neutral", "Replaced"],
  failing: ["danger", "Mostly fails"],
  unendorsed: ["danger", "Retired key"],
  disputed: ["danger", "Disputed identity"],
};

export function StandingBadges({ standing }: { standing: Standing }): ReactNode {
  const { marks, signals, failedForAuthor } = standing;
  const isDiscredited = marks.includes("failing") || marks.includes("superseded");
  return (
    <>
      {!isDiscredited && <Grounding {...standing} />}
      {failedForAuthor && <Badge tone="danger">Failed for its author</Badge>}
      {signals.coldStart && <Badge>Unknown author</Badge>}
      {marks
        .filter((mark) => mark !== "failing" || signals.failures > 0)
        .map((mark) => (
          <Badge key={mark} tone={MARKS[mark][0]}>
            {MARKS[mark][1]}
          </Badge>
        ))}
    </>
  );
}

/** Only a run of a repository's checks is shown as a test. Anything else is someone's word. */
function Grounding({ groundingDepth, passedChecks }: Standing): ReactNode {
  if (groundingDepth === null) return <Badge>Floating</Badge>;
  if (groundingDepth > 0) return <Badge tone="accent">Depth {groundingDepth}</Badge>;
  return passedChecks ? <Badge tone="good">Checks passed</Badge> : <Badge tone="accent">Said to work</Badge>;
}

/** The repository that a lesson was learned in, and whether it corrects another. */
export function Origin({ document }: { document: Envelope }): ReactNode {
  const { repository } = lessonFields(document);
  return (
    <>
      {repository && <span className="wrap-anywhere">in {repository}</span>}
      {replacedHash(document) && <Badge>Correction</Badge>}
    </>
  );
}

/** `key-rotation` and `inputSchema` as words. */
export function inWords(name: string): string {
  const words = name.replace(/[-_]|(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1);
}
