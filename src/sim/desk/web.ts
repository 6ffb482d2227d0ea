import { addDays, type IsoDate } from "../../calendar/dates.ts";
import { statementFor } from "./statement.ts";
import { compact, type World } from "./world.ts";

const EARNINGS_IN_DAYS: Record<string, number> = { AAPL: 33, MSFT: 40, NVDA: 55 };
const FLEX = "https://ndcdyn.interactivebrokers.com/AccountManagement/FlexWebService";

/** Stands in for `fetch`: the public series, earnings dates, feeds and Flex, each in its publisher's format. */
export function simulatedWeb(world: World): (address: string) => Promise<Response> {
  return async (address) => {
    const url = new URL(address);
    const page = pages(world, url).find(([pattern]) => pattern.test(url.pathname))?.[1]();
    return page === undefined ? new Response("Not found", { status: 404 }) : new Response(page);
  };
}

function pages(world: World, { origin, pathname, searchParams }: URL): [RegExp, () => string | undefined][] {
  const { today } = world;
  const soon = (days: number): IsoDate => addDays(today, days);
  const published = world.sessions.filter((date) => date < today).slice(-120);
  const table = (header: string, row: (date: IsoDate, wobble: number) => string): string =>
    [header, ...published.map((date, index) => row(date, Math.sin(index / 9)))].join("\r\n");
  const american = (date: IsoDate): string => `${date.slice(5, 7)}/${date.slice(8)}/${date.slice(0, 4)}`;
  const spelled = (date: IsoDate, locale: string, dateStyle: "medium" | "full"): string =>
    new Date(date).toLocaleDateString(locale, { dateStyle, timeZone: "UTC" });
  const rss = (title: string): string =>
    `<rss version="2.0"><channel><item><title>Simulated: ${title}</title><link>${origin}/</link><pubDate>${new Date(`${soon(-2)}T14:00:00Z`).toUTCString()}</pubDate></item></channel></rss>`;
  return [
    [/VVIX_History/, () => table("DATE,VVIX", (date, wobble) => `${american(date)},${(97 + 4 * wobble).toFixed(2)}`)],
    [/VIX3M_History/, () => table("DATE,OPEN,HIGH,LOW,CLOSE", (date) => `${american(date)},19,19.4,18.8,19.1`)],
    [
      /fredgraph/,
      () => table("observation_date,BAMLH0A0HYM2", (date, wobble) => `${date},${(3.1 + wobble / 10).toFixed(2)}`),
    ],
    [
      /datadownload/,
      () =>
        table(
          '"Series Description","90-Day AA Financial"\r\n"Time Period","RIFSPPFAAD90_N.B"',
          (date) => `${date},3.92`,
        ),
    ],
    [
      /interest-rates/,
      () =>
        billRates(
          published.filter((date) => compact(date).startsWith(searchParams.get("field_tdr_date_value_month") ?? "")),
        ),
    ],
    [
      /earnings-date/,
      () => {
        const symbol = pathname.split("/")[3] ?? "";
        const days = EARNINGS_IN_DAYS[symbol];
        const reportText = `${symbol} is ${days && days > 45 ? "estimated" : "expected*"} to report earnings.`;
        return JSON.stringify({
          data: days
            ? {
                reportText,
                announcement: `Earnings announcement* for ${symbol}: ${spelled(soon(days), "en-US", "medium")}`,
              }
            : null,
        });
      },
    ],
    [
      /bls\.ics/,
      () =>
        [
          "BEGIN:VCALENDAR",
          "BEGIN:VEVENT",
          `DTSTART:${compact(soon(3))}T133000Z`,
          "SUMMARY:Simulated: Consumer Price Index",
          "END:VEVENT",
          "END:VCALENDAR",
        ].join("\r\n"),
    ],
    [
      /release_dates/,
      () => JSON.stringify({ "Simulated: Gross Domestic Product": { release_dates: [`${soon(5)}T13:30:00+00:00`] } }),
    ],
    [
      /calendar\.json/,
      () =>
        JSON.stringify({
          events: [
            { title: "Simulated: FOMC Meeting", month: soon(4).slice(0, 7), days: soon(4).slice(8), time: "2:00 p.m." },
          ],
        }),
    ],
    [
      /calendars\/weekly/,
      () =>
        `<dl><dt>${spelled(soon(6), "en-GB", "full")}</dt><dd><b>Event:</b> Simulated: Monetary developments<br><b>Time:</b> 10:00 CET</dd></dl>`,
    ],
    [/rss\.xml/, () => rss("Personal Income and Outlays")],
    [/press_monetary/, () => rss("FOMC statement")],
    [/speeches_and_testimony/, () => rss("Speech on the economic outlook")],
    [/rss\/press/, () => rss("Monetary policy decisions")],
    [
      /SendRequest/,
      () =>
        flexResponse(
          `<Status>Success</Status><ReferenceCode>${searchParams.get("fd")}${searchParams.get("td")}</ReferenceCode><Url>${FLEX}/GetStatement</Url>`,
        ),
    ],
    [
      /GetStatement/,
      () => {
        const [from, to] =
          (searchParams.get("q") ?? "").match(/\d{8}/g)?.map((day) => day.replace(/(....)(..)(..)/, "$1-$2-$3")) ?? [];
        return from && to ? statementFor(world, from, to) : flexFailure(1017);
      },
    ],
  ];
}

/** Flex sends its errors with HTTP status 200. */
export function flexFailure(code: number): string {
  return flexResponse(`<Status>Fail</Status><ErrorCode>${code}</ErrorCode><ErrorMessage>Simulated.</ErrorMessage>`);
}

function flexResponse(body: string): string {
  return `<FlexStatementResponse>${body}</FlexStatementResponse>`;
}

function billRates(dates: IsoDate[]): string {
  const entry = (date: IsoDate): string =>
    `<entry><content><m:properties><d:INDEX_DATE m:type="Edm.DateTime">${date}T00:00:00</d:INDEX_DATE><d:ROUND_B1_CLOSE_13WK_2 m:type="Edm.Double">3.78</d:ROUND_B1_CLOSE_13WK_2></m:properties></content></entry>`;
  return `<feed>${dates.map(entry).join("")}</feed>`;
}
