import { z } from "zod";
import { type IsoDate, parseDate } from "../../calendar/dates.ts";
import type { Source } from "./public-sources.ts";

const reply = z.object({
  data: z.object({ announcement: z.string().nullish(), reportText: z.string().nullish() }).nullable(),
});

/** Nasdaq's unofficial page of a company's next earnings date. Until the company announces one, it is a guess or missing. */
export function earningsSource(symbol: string): Source<{ date: IsoDate | null; estimated: boolean }> {
  const url = `https://api.nasdaq.com/api/analyst/${encodeURIComponent(symbol.replace(" ", "."))}/earnings-date`;
  return {
    id: `earnings ${symbol}`,
    url,
    refreshMinutes: 24 * 60,
    staleMinutes: 24 * 60,
    schema: z.object({ date: z.iso.date().nullable(), estimated: z.boolean() }),
    async load(get) {
      const { data } = reply.parse(JSON.parse(await get(url)));
      return {
        date: parseDate(data?.announcement?.split(":").at(-1)?.trim() ?? "", "LLL d, yyyy"),
        estimated: /is estimated|algorithm/.test(data?.reportText ?? ""),
      };
    },
  };
}
