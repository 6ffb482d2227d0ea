import { z } from "zod";
import { addDays } from "../../calendar/dates.ts";
import { readSettingsFile } from "../../local/json-file.ts";
import { emptyWorld, type Listing, list, listOption, type World } from "./world.ts";

const MAX_POSITIONS = 200;
const USUAL_VOLATILITY = 0.2;

const ticker = z
  .string()
  .trim()
  .regex(/^[A-Za-z0-9][A-Za-z0-9 .&-]{0,23}$/, "Use a ticker such as AAPL or BRK B.")
  .toUpperCase();
const price = z.number().min(0.01).max(1e7);

const position = z
  .strictObject({
    symbol: ticker,
    quantity: z.number().min(-1e9).max(1e9),
    right: z
      .string()
      .trim()
      .regex(/^(c|p|call|put)$/i, "Use C or P.")
      .transform((word): "C" | "P" => (/^c/i.test(word) ? "C" : "P"))
      .nullish(),
    strike: price.nullish(),
    days: z.int("Use a whole number of days.").min(0).max(3_650).nullish(),
    iv: z.number().positive().max(5, "Give iv as a fraction: 0.25 is 25%.").nullish(),
  })
  .refine(
    ({ right, strike, days, iv }) => (right && strike && days != null) || (right ?? strike ?? days ?? iv) == null,
    "An option needs right, strike and days. A stock takes none of them, and no iv.",
  )
  .refine(({ right, quantity }) => !right || Number.isInteger(quantity), "Options come in whole contracts.");

export const bookSchema = z
  .strictObject({
    cash: z.number().min(-1e12).max(1e12),
    spots: z.record(ticker, price),
    positions: z.array(position).max(MAX_POSITIONS),
  })
  .check(({ value: { spots, positions }, issues }) => {
    const volatilities = new Map<string, number | null | undefined>();
    for (const [index, { symbol, right, strike, days, iv }] of positions.entries()) {
      const refuse = (message: string): unknown =>
        issues.push({ code: "custom", message, path: ["positions", index], input: symbol });
      const contract = [symbol, right, strike, days].join();
      if (!(symbol in spots)) refuse(`Give the price of ${symbol} in spots.`);
      if (volatilities.has(contract) && volatilities.get(contract) !== iv) refuse("One contract has two values of iv.");
      volatilities.set(contract, iv);
    }
  });

export type DemoBook = z.output<typeof bookSchema>;

export async function readBook(path: string): Promise<DemoBook> {
  const book = await readSettingsFile(path, bookSchema);
  if (book) return book;
  throw new Error(`CANARY_DEMO_BOOK names ${path}, which is missing or empty.`);
}

/** An account in dollars that has just opened the book's positions, at the model's prices. */
export function worldOf({ cash, spots, positions }: DemoBook, now: Date): World {
  const world = { ...emptyWorld(now), cash };
  const underlyings = new Map<string, Listing>();
  for (const [symbol, spot] of Object.entries(spots)) {
    const known = world.listings.find((listing) => listing.symbol === symbol && listing.secType !== "CASH");
    underlyings.set(symbol, Object.assign(known ?? list(world, symbol, spot), { price: spot }));
  }
  const held = new Map<string, World["positions"][number]>();
  for (const { symbol, quantity, right, strike, days, iv } of positions) {
    const underlying = underlyings.get(symbol) as Listing;
    const contract = [symbol, right, strike, days].join();
    const terms = right && strike ? { right, strike, expiry: addDays(world.today, days ?? 0) } : null;
    const earlier = held.get(contract);
    const listing =
      earlier?.listing ??
      (terms ? listOption(world, underlying, { ...terms, volatility: iv ?? USUAL_VOLATILITY }) : underlying);
    held.set(contract, { listing, quantity: (earlier?.quantity ?? 0) + quantity, cost: listing.price });
  }
  return { ...world, positions: [...held.values()].filter(({ quantity }) => quantity !== 0) };
}
