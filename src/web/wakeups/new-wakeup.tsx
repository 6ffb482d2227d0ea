import type { ChangeEvent, ReactNode } from "react";
import { z } from "zod";
import {
  MARKET_NAMES,
  MAX_OFFSET_MINUTES,
  market,
  type Schedule,
  schedule,
  wakeupsApi,
} from "../../protocol/wakeups.ts";
import { useDraft } from "../connection/drafts.ts";
import { hub } from "../connection/session.ts";
import { useWrite } from "../connection/use-write.ts";
import { unlessGone } from "../connection/write-once.ts";
import { Button } from "../ui/button.tsx";
import { Form, Select, TextArea, TextField } from "../ui/field.tsx";
import { KeptDraft } from "../ui/kept-draft.tsx";
import { Sheet } from "../ui/sheet.tsx";
import { Problem } from "../ui/states.tsx";

const KINDS = {
  once: "Once",
  daily: "Every day",
  weekdays: "Monday to Friday",
  market: "By an exchange's open or close",
  cron: "On a cron schedule",
};

const BELLS = {
  "-open": "before the open",
  "+open": "after the open",
  "-close": "before the close",
  "+close": "after the close",
};

const BLANK = {
  prompt: "",
  kind: "once",
  at: "",
  clock: "09:00",
  cron: "0 * * * *",
  timeZone: new Intl.DateTimeFormat().resolvedOptions().timeZone,
  market: "us",
  minutes: "30",
  bell: "-open",
};
type Draft = typeof BLANK;
const typedWakeup = z.record(z.string(), z.string()).transform((typed): Draft => ({ ...BLANK, ...typed }));

export function NewWakeup({ params, onClose }: { params: { id: string; handle: string }; onClose(): void }): ReactNode {
  const draftName = `wakeup.${params.id}.${params.handle}`;
  const [draft = BLANK, setDraft] = useDraft(draftName, typedWakeup);
  const setting = useWrite(draftName, {
    send: (body: { prompt: string; schedule: Schedule }, clientId) =>
      hub.call(wakeupsApi.setWakeup, { params, body: { ...body, clientId } }),
    async reconcile(made, wanted) {
      const isOnTime =
        JSON.stringify(schedule.parse(made.schedule)) === JSON.stringify(schedule.parse(wanted.schedule));
      if (isOnTime && made.prompt === wanted.prompt.trim()) return made;
      await hub.call(wakeupsApi.removeWakeup, { params: { ...params, wakeupId: made.id } }).catch(unlessGone);
      return undefined;
    },
    onSuccess: onClose,
  });
  const field = (name: keyof Draft) => ({
    required: true,
    value: draft[name],
    onChange: ({ target }: ChangeEvent<{ value: string }>) => setDraft({ ...draft, [name]: target.value }),
  });
  const { kind } = draft;
  return (
    <Sheet title="New wakeup" onClose={onClose}>
      <Form onSubmit={() => setting.mutate({ prompt: draft.prompt, schedule: scheduleOf(draft) })}>
        <KeptDraft name={draftName} />
        <TextArea
          label="What should it do?"
          maxLength={10_000}
          placeholder="Check last night's CI runs. Tell me only if one failed."
          {...field("prompt")}
        />
        <Select label="When" {...field("kind")}>
          {options(KINDS)}
        </Select>
        {kind === "once" && (
          <TextField
            label="Date and time"
            type="datetime-local"
            max="9999-12-31T23:59"
            hint={`In ${BLANK.timeZone} time.`}
            {...field("at")}
          />
        )}
        {(kind === "daily" || kind === "weekdays") && <TextField label="Time" type="time" {...field("clock")} />}
        {kind === "cron" && (
          <TextField
            label="Schedule"
            hint="Minute, hour, day, month, weekday."
            className="font-mono"
            autoCapitalize="off"
            {...field("cron")}
          />
        )}
        {kind !== "once" && kind !== "market" && (
          <Select label="Time zone" {...field("timeZone")}>
            {[...new Set([BLANK.timeZone, "UTC", ...Intl.supportedValuesOf("timeZone")])].map((zone) => (
              <option key={zone}>{zone}</option>
            ))}
          </Select>
        )}
        {kind === "market" && (
          <>
            <Select label="Exchange" hint="It skips holidays, and follows early closes." {...field("market")}>
              {options(MARKET_NAMES)}
            </Select>
            <div className="grid grid-cols-[6rem_1fr] gap-2">
              <TextField label="Minutes" type="number" min={0} max={MAX_OFFSET_MINUTES} {...field("minutes")} />
              <Select label="Before or after" {...field("bell")}>
                {options(BELLS)}
              </Select>
            </div>
          </>
        )}
        <Problem error={setting.error} />
        <Button type="submit" variant="primary" busy={setting.isPending}>
          Set wakeup
        </Button>
      </Form>
    </Sheet>
  );
}

function options(labels: Record<string, string>): ReactNode {
  return Object.entries(labels).map(([value, label]) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));
}

function scheduleOf({ kind, at, clock, cron, timeZone, bell, minutes, ...draft }: Draft): Schedule {
  if (kind === "once") return { kind, at: new Date(at).toISOString() };
  if (kind === "cron") return { kind, cron, timeZone };
  if (kind === "market") {
    const offsetMinutes = Number(minutes) * (bell.startsWith("-") ? -1 : 1);
    return { kind, market: market.parse(draft.market), edge: bell.endsWith("open") ? "open" : "close", offsetMinutes };
  }
  const [hour, minute] = clock.split(":").map(Number);
  return { kind: "cron", cron: `${minute} ${hour} * * ${kind === "daily" ? "*" : "1-5"}`, timeZone };
}
