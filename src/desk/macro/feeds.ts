import { z } from "zod";
import { isOnSiteOf } from "../public/download.ts";
import type { Source } from "../public/public-sources.ts";
import { type Entry, entrySchema } from "./entry.ts";

export interface FeedContent {
  entries: Entry[];
  /** Items that could not be read. */
  skipped: number;
}

export interface Feed extends Source<FeedContent> {
  name: string;
  kind: "calendar" | "publications";
}

type ParserName = keyof typeof import("./parsers.ts");

const BLS = "https://www.bls.gov";
const FED = "https://www.federalreserve.gov";
const ECB = "https://www.ecb.europa.eu";

export const FEEDS: Feed[] = [
  {
    ...feed("bls_calendar", "BLS release schedule", `${BLS}/schedule/news_release/bls.ics`, "parseIcs"),
    wantsContact: true,
  },
  feed("bea_calendar", "BEA release schedule", "https://apps.bea.gov/API/signup/release_dates.json", "parseBeaDates"),
  feed("fed_calendar", "Federal Reserve calendar", `${FED}/json/calendar.json`, "parseFedCalendar"),
  feed("ecb_calendar", "ECB weekly schedule", `${ECB}/press/calendars/weekly/html/index.en.html`, "parseEcbWeek"),
  feed("bea_news", "BEA news releases", "https://apps.bea.gov/rss/rss.xml", "parseRss"),
  feed("fed_monetary", "Federal Reserve monetary policy", `${FED}/feeds/press_monetary.xml`, "parseRss"),
  feed("fed_speeches", "Federal Reserve speeches", `${FED}/feeds/speeches_and_testimony.xml`, "parseRss"),
  feed("ecb_press", "ECB press releases", `${ECB}/rss/press.html`, "parseRss"),
];

function feed(id: string, name: string, url: string, parser: ParserName): Feed {
  const ownEntry = entrySchema.refine(({ link }) => link === null || isOnSiteOf(link, url));
  return {
    id,
    name,
    url,
    kind: parser === "parseRss" ? "publications" : "calendar",
    refreshMinutes: 5,
    staleMinutes: 30,
    schema: z.object({ entries: z.array(ownEntry).min(1), skipped: z.int() }),
    async load(get): Promise<FeedContent> {
      const parse = (await import("./parsers.ts"))[parser];
      const items = parse(await get(url), url.startsWith(ECB) ? "Europe/Berlin" : "America/New_York");
      const usable = items.flatMap((item) => ownEntry.safeParse(item).data ?? []);
      const distinct = new Map(usable.map((entry) => [JSON.stringify(entry), entry]));
      return { entries: [...distinct.values()], skipped: items.length - usable.length };
    },
  };
}
