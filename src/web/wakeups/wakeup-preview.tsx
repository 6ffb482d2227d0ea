import type { ReactNode } from "react";
import { Facts } from "../ui/facts.tsx";
import { Verbatim } from "../ui/verbatim.tsx";
import { revealed } from "../ui/words.ts";
import { requestedWakeup } from "./requested-wakeup.ts";

/** On the card by which an agent asks to set a wakeup. `whole` stands in for a call that cannot be put in words. */
export default function WakeupPreview({ json, whole }: { json: string; whole: ReactNode }): ReactNode {
  const asked = requestedWakeup(json);
  if (!asked) return whole;
  return (
    <>
      <Verbatim text={asked.prompt} className="font-sans text-sm" />
      <Facts of={{ When: revealed(asked.when) }} />
    </>
  );
}
