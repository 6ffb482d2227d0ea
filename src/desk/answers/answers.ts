import type { CalendarView } from "../../calendar/describe.ts";
import type { Desk } from "../daemon/desk.ts";
import type { Input, ToolName } from "../tools/inputs.ts";
import { brief } from "./brief.ts";
import { macro, regime, technical } from "./market.ts";
import { orderStatus, ordersHistory, ordersOpen } from "./orders.ts";
import { account, positions, strategies } from "./portfolio.ts";
import { edge, reporting } from "./reports.ts";
import { opportunities, proposals, rules, stress } from "./risk.ts";
import { settings, status, tradingStatus } from "./status.ts";

/** The daemon's side of every tool. The calendar needs no daemon. */
export const ANSWERS = {
  brief,
  status,
  account,
  positions,
  strategies,
  technical,
  regime,
  stress,
  rules,
  proposals,
  opportunities,
  settings,
  trading_status: tradingStatus,
  orders_open: ordersOpen,
  orders_history: ordersHistory,
  order_status: orderStatus,
  reporting,
  edge,
  macro,
} satisfies { [Name in Exclude<ToolName, "calendar">]: (desk: Desk, input: Input<Name>) => object };

export type Result<Name extends ToolName> = Name extends keyof typeof ANSWERS
  ? Awaited<ReturnType<(typeof ANSWERS)[Name]>>
  : CalendarView;
