import type { ReactNode } from "react";
import type { PlanUsage } from "../../protocol/agents.ts";
import { cardClass, Section } from "../ui/section.tsx";
import { Time } from "../ui/time.tsx";

/** As the last turn here found it. */
export function PlanMeter({ usage: { window, used, resetsAt } }: { usage: PlanUsage }): ReactNode {
  if (resetsAt && Date.parse(resetsAt) < Date.now()) return null;
  const allowance = `${window.startsWith("seven_day") ? "weekly" : window === "five_hour" ? "five-hour" : "extra"} allowance`;
  return (
    <Section title="Plan usage" hint="As of the last turn here. Only you see this.">
      <div className={`${cardClass} flex flex-col gap-2 p-4 text-sm`}>
        {used !== null && <meter aria-label="Plan usage" value={used} high={0.8} optimum={0} className="w-full" />}
        <p>
          {used === null ? `Within the ${allowance}.` : `${Math.round(used * 100)}% of the ${allowance} is used.`}{" "}
          {resetsAt && (
            <>
              It resets on <Time at={resetsAt} format="whole" />.
            </>
          )}
        </p>
      </div>
    </Section>
  );
}
