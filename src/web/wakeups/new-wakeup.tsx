import { useMutation } from "@tanstack/react-query";
import { type ChangeEvent, type ReactNode, useState } from "react";
import { newClientId } from "../../client/client-id.ts";
import { MARKET_NAMES, MAX_OFFSET_MINUTES, market, type Schedule, wakeupsApi } from "../../protocol/wakeups.ts";
import { hub } from "../connection/session.ts";
import { Button } from "../ui/button.tsx";
import { Form, Select, TextArea, TextField } from "../ui/field.tsx";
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

export function NewWakeup({ params, onClose }: { params: { id: string; handle: string }; onClose(): void }): ReactNode {
  const [clientId] = useState(newClientId);
  const [draft, setDraft] = useState(BLANK);
  const setting = useMutation({
    mutationFn: () =>
      hub.call(wakeupsApi.setWakeup, { params, body: { clientId, prompt: draft.prompt, schedule: scheduleOf(draft) } }),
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
      <Form onSubmit={() => setting.mutate()}>
        <TextArea
          label="What should it do?"
          maxLength={10_000}
          placeholder="Check last night's CI runs. Tell me only if one failed."
          {...field("prompt")}
        />
        <Select label="When" {...field("kind")}>
          {options(KINDS)}
        </Select>
        {kind === "once" && <TextField label="Date and time" type="datetime-local" {...field("at")} />}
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
