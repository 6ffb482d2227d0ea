import { XMLParser } from "fast-xml-parser";
import ICAL from "ical.js";
import { DateTime } from "luxon";
import { parse as parseHtml } from "node-html-parser";
import { z } from "zod";
import { parseDate } from "../../calendar/dates.ts";
import { atInstant, type Entry, type FeedParser, onDate } from "./entry.ts";

export const parseIcs: FeedParser = (text, zone) =>
  new ICAL.Component(ICAL.parse(text)).getAllSubcomponents("vevent").map((event) => {
    try {
      const title = String(event.getFirstPropertyValue("summary") ?? "");
      const start = event.getFirstPropertyValue("dtstart") as ICAL.Time;
      const [date = "", clock = ""] = start.toString().split("T");
      // Without a zone that the file defines, the library would read the time on this machine's clock.
      const isExact = !start.isDate && start.zone !== ICAL.Timezone.localTimezone;
      return isExact ? atInstant(title, start.toJSDate(), zone) : onDate(title, date, clock.slice(0, 5));
    } catch {
      return null;
    }
  });

const beaSeries = z.object({ release_dates: z.array(z.unknown()) });
const instant = z.iso.datetime({ offset: true });

export const parseBeaDates: FeedParser = (text, zone) =>
  Object.entries(z.record(z.string(), z.unknown()).parse(JSON.parse(text)))
    .filter(([title]) => title !== "file_last_updated")
    .flatMap(([title, series]) =>
      (beaSeries.safeParse(series).data?.release_dates ?? [null]).map((time) =>
        atInstant(title, new Date(instant.safeParse(time).data ?? Number.NaN), zone),
      ),
    );

const fedEvent = z.object({
  title: z.string(),
  month: z.string(),
  days: z.string().max(200),
  time: z.string().default(""),
});

/** The Board gives times as labels, such as "2:00 p.m.", with no zone. They stay labels. */
export const parseFedCalendar: FeedParser = (text) =>
  z
    .object({ events: z.array(z.record(z.string(), z.unknown())) })
    .parse(JSON.parse(text))
    .events.filter((event) => Object.keys(event).length > 0)
    .flatMap((event) => {
      const { data } = fedEvent.safeParse(event);
      if (!data) return null;
      return daysIn(data.days).map((day) =>
        onDate(parseHtml(data.title).text, parseDate(`${data.month}-${day}`, "yyyy-MM-d"), data.time),
      );
    });

/** "3, 10-12" is 3, 10, 11 and 12. What is not a day comes out as 0, which no month has. */
function daysIn(list: string): number[] {
  return list.split(",").flatMap((part) => {
    const [, first, last = first] = /^\s*(\d\d?)(?:\s*[-–]\s*(\d\d?))?\s*$/.exec(part) ?? [];
    const length = Number(last) - Number(first) + 1;
    return length > 0 ? Array.from({ length }, (_, index) => Number(first) + index) : 0;
  });
}

const ECB_LABELS = /(Event|Time|Venue|Contact|Text|Board member|Info website|Website|Webcast|Last modified):/;

export const parseEcbWeek: FeedParser = (html) => {
  const entries: (Entry | null)[] = [];
  let date: string | null = null;
  for (const element of parseHtml(html).querySelectorAll("dt, dd")) {
    if (element.tagName === "DT") {
      const day = /\d\d?\s+[A-Za-z]+\s+\d{4}/.exec(element.text)?.[0].replace(/\s+/g, " ") ?? "";
      date = parseDate(day, "d LLLL yyyy") ?? parseDate(day, "d LLL yyyy");
      continue;
    }
    const parts = element.text.split(ECB_LABELS);
    const labelled = (label: string): string | undefined =>
      parts.includes(label) ? parts[parts.indexOf(label) + 1] : undefined;
    const title = labelled("Event");
    if (title !== undefined) entries.push(onDate(title, date, labelled("Time")));
  }
  return entries;
};

const rssFeed = z.object({ rss: z.object({ channel: z.object({ item: z.array(z.unknown()) }) }) });
const rssItem = z.object({ title: z.string(), link: z.string(), pubDate: z.string() });

export const parseRss: FeedParser = (xml, zone) => {
  const parser = new XMLParser({ htmlEntities: true, parseTagValue: false, isArray: (name) => name === "item" });
  return rssFeed.parse(parser.parse(xml)).rss.channel.item.map((item) => {
    const { data } = rssItem.safeParse(item);
    return data ? atInstant(data.title, DateTime.fromRFC2822(data.pubDate).toJSDate(), zone, data.link.trim()) : null;
  });
};
