import { expect, test } from "vitest";
import { requestedWakeup } from "./requested-wakeup.ts";

const asked = (input) => requestedWakeup(JSON.stringify({ prompt: "Check CI", ...input }), "Europe/Berlin");

test.each([
  [{ cron: "0 9 * * 1-5", time_zone: "Asia/Tokyo" }, /^At 09:00, Monday through Friday \(Asia\/Tokyo\)$/],
  [{ cron: "0 9 * * *" }, /^At 09:00 \(time zone of the agent's machine\)$/],
  [{ at: "2027-03-01T08:15:00Z" }, /^Once, on .*9.15.* \(Europe\/Berlin\)$/],
  [{ in_minutes: 20 }, /^Once, 20 min after/],
  [{ market: "us", offset_minutes: -30 }, /^30 minutes before the US open$/],
])("a wakeup asked for with %j is put in words", (input, when) => {
  expect(asked(input)).toEqual({ prompt: "Check CI", when: expect.stringMatching(when) });
});

test.each([{ in_minutes: 20, room: "other" }, { in_minutes: 20, cron: "* * * * *" }, { at: "soon" }])(
  "%j is left to be shown whole",
  (input) => {
    expect(asked(input)).toBeUndefined();
  },
);
