import { z } from "zod";
import { type IsoDate, parseDate } from "../../calendar/dates.ts";
import type { Source } from "./public-sources.ts";

const reply = z.object({ data: z.object({ announcement: z.string().nullish() }).nullable() });

/** Nasdaq's unofficial page of a company's next earnings date. `null` is a company with none announced. */
export function earningsSource(symbol: string): Source<IsoDate | null> {
  const url = `https://api.nasdaq.com/api/analyst/${encodeURIComponent(symbol.replace(" ", "."))}/earnings-date`;
  return {
    id: `earnings ${symbol}`,
    url,
    refreshMinutes: 24 * 60,
    staleMinutes: 24 * 60,
    schema: z.iso.date().nullable(),
    async load(get) {
      const { data } = reply.parse(JSON.parse(await get(url)));
      return parseDate(data?.announcement?.split(":").at(-1)?.trim() ?? "", "LLL d, yyyy");
    },
  };
}
