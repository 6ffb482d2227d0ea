import { parse } from "csv-parse/sync";
import { XMLParser } from "fast-xml-parser";
import { z } from "zod";
import { addDays, type IsoDate } from "../../calendar/dates.ts";
import { marketDate } from "../../calendar/sessions.ts";
import type { Point } from "../analysis/regime/series.ts";
import { unique } from "../collections.ts";
import type { Source } from "./public-sources.ts";

const CBOE = "https://cdn.cboe.com/api/global/us_indices/daily_prices";
const PAPER =
  "https://www.federalreserve.gov/datadownload/Output.aspx?rel=CP&series=593ce926936cbd64b3c79b960a792b85&lastobs=270&from=&to=&filetype=csv&label=include&layout=seriescolumn&type=package";
const BILLS =
  "https://home.treasury.gov/resource-center/data-chart-center/interest-rates/pages/xml?data=daily_treasury_bill_rates";

const POINTS_KEPT = 300;
const DAILY = {
  refreshMinutes: 60,
  staleMinutes: 24 * 60,
  schema: z.array(z.object({ date: z.iso.date(), value: z.number() })).min(1),
};

/** The regime's inputs that do not come from the gateway. */
export const SERIES_SOURCES = {
  vvix: csvSource("vvix", `${CBOE}/VVIX_History.csv`, "VVIX"),
  vix3m: csvSource("vix3m", `${CBOE}/VIX3M_History.csv`, "CLOSE"),
  hy_spread: csvSource("hy_spread", "https://fred.stlouisfed.org/graph/fredgraph.csv?id=BAMLH0A0HYM2", "BAMLH0A0HYM2"),
  paper: csvSource("paper", PAPER, "RIFSPPFAAD90_N.B"),
  bill: {
    ...DAILY,
    id: "bill",
    url: BILLS,
    async load(get, now) {
      const months = unique([-28, 0].map((days) => addDays(marketDate("us", now), days).slice(0, 7).replace("-", "")));
      const pages = await Promise.all(months.map((month) => get(`${BILLS}&field_tdr_date_value_month=${month}`)));
      return latest(pages.flatMap(billRates));
    },
  },
} satisfies Record<string, Source<Point[]>>;

/** Reads the column of that name, below whichever row names it. The date is the first column. */
export function csvSeries(text: string, column: string): Point[] {
  const rows = parse(text, { relax_column_count: true, skip_empty_lines: true, trim: true });
  const header = rows.findIndex((row) => row.includes(column));
  const index = rows[header]?.indexOf(column) ?? -1;
  return latest(
    rows
      .slice(header + 1)
      .flatMap((row) => pointFrom(row[0]?.replace(/^(\d\d)\/(\d\d)\/(\d{4})$/, "$3-$1-$2"), row[index])),
  );
}

function csvSource(id: string, url: string, column: string): Source<Point[]> {
  return { ...DAILY, id, url, load: async (get) => csvSeries(await get(url), column) };
}

const billFeed = z.object({
  feed: z
    .object({
      entry: z.array(z.object({ content: z.object({ properties: z.record(z.string(), z.string()) }) })).default([]),
    })
    .or(z.literal("")),
});

function billRates(xml: string): Point[] {
  const parser = new XMLParser({ removeNSPrefix: true, parseTagValue: false, isArray: (name) => name === "entry" });
  const { feed } = billFeed.parse(parser.parse(xml));
  return (feed ? feed.entry : []).flatMap(({ content: { properties } }) =>
    pointFrom(properties.INDEX_DATE?.slice(0, 10), properties.ROUND_B1_CLOSE_13WK_2),
  );
}

/** A blank, a dot and `ND` all mean that there is no observation. */
function pointFrom(date: IsoDate | undefined, value = ""): Point[] {
  return date && /^\d{4}-\d\d-\d\d$/.test(date) && /^-?\d*\.?\d+$/.test(value) ? [{ date, value: Number(value) }] : [];
}

function latest(points: Point[]): Point[] {
  return points.sort((a, b) => a.date.localeCompare(b.date)).slice(-POINTS_KEPT);
}
