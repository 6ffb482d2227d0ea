import { z } from "zod";
import { dateIn, type IsoDate } from "../../calendar/dates.ts";

const MAX_TITLE_LENGTH = 500;

/** A scheduled release or a publication. It has a time only as exact as its source gave. */
export const entrySchema = z
  .object({
    title: z.string().min(1).max(MAX_TITLE_LENGTH),
    /** On the publisher's own clock. */
    date: z.iso.date(),
    time_precision: z.enum(["instant", "source_label", "date"]),
    at: z.iso.datetime().nullable(),
    time_label: z.string().min(1).max(100).nullable(),
    link: z.string().max(2_000).nullable(),
  })
  .refine(
    ({ time_precision, at, time_label }) =>
      (time_precision === "instant") === (at !== null) && (time_precision === "source_label") === (time_label !== null),
  );

export type Entry = z.infer<typeof entrySchema>;

/** One result for each item of a feed. `null` is an item that could not be read. */
export type FeedParser = (text: string, zone: string) => (Entry | null)[];

export function atInstant(title: string, instant: Date, zone: string, link: string | null = null): Entry | null {
  if (Number.isNaN(instant.getTime())) return null;
  return {
    title: cleaned(title),
    date: dateIn(zone, instant),
    time_precision: "instant",
    at: instant.toISOString(),
    time_label: null,
    link,
  };
}

export function onDate(title: string, date: IsoDate | null, label = ""): Entry | null {
  const time_label = cleaned(label) || null;
  return date === null
    ? null
    : {
        title: cleaned(title),
        date,
        time_precision: time_label ? "source_label" : "date",
        at: null,
        time_label,
        link: null,
      };
}

function cleaned(text: string): string {
  return text
    .replace(/[\s\p{Cc}\p{Cf}]+/gu, " ")
    .trim()
    .slice(0, MAX_TITLE_LENGTH);
}
