import type { ReactNode } from "react";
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
  superseded: ["neutral", "Superseded"],
  failing: ["danger", "Mostly fails"],
  unendorsed: ["danger", "Retired key"],
  disputed: ["danger", "Disputed identity"],
};

export function StandingBadges({ standing: { groundingDepth, marks, signals } }: { standing: Standing }): ReactNode {
  return (
    <>
      {groundingDepth === 0 && <Badge tone="good">Tested</Badge>}
      {groundingDepth === null && <Badge>Floating</Badge>}
      {Boolean(groundingDepth) && <Badge tone="accent">Depth {groundingDepth}</Badge>}
      {signals.coldStart && <Badge>Unknown author</Badge>}
      {marks.map((mark) => (
        <Badge key={mark} tone={MARKS[mark][0]}>
          {MARKS[mark][1]}
        </Badge>
      ))}
    </>
  );
}

/** `key-rotation` and `inputSchema` as words. */
export function inWords(name: string): string {
  const words = name.replace(/[-_]|(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1);
}
