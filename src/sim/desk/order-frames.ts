import { blanks, type Field } from "./wire.ts";
import { compact, type Listing, type SimulatedOrder, type World } from "./world.ts";

/** Free text, which the desk must never pass on. */
const REFERENCE = "a note from another program";
const CLIENT_ID = 3;
const TRAIL_PERCENT = 8;

export function contractFields({ conId, symbol, secType, currency, option }: Listing): Field[] {
  const terms = option ? [compact(option.expiry), option.strike, option.right, 100] : ["", 0, "", ""];
  return [conId, symbol, secType, ...terms, currency === "EUR" ? "IBIS" : "NASDAQ", currency, symbol, symbol];
}

/** An order has over a hundred fields. The blanks are those that the desk does not read. */
export function openOrderFrames(order: SimulatedOrder, account: string): Field[][] {
  const { orderId, permId, status, filled, quantity } = order;
  const [trailStop, trailPercent] = trailOf(order);
  return [
    [
      5,
      orderId,
      ...terms(order, account),
      CLIENT_ID,
      permId,
      ...blanks(39),
      trailStop,
      trailPercent,
      ...blanks(18),
      status,
      ...blanks(19),
      trailStop,
      ...blanks(27),
    ],
    [3, orderId, status, filled, quantity - filled, 0, permId, 0, 0, CLIENT_ID, "", 0],
  ];
}

export function completedOrderFrame(order: SimulatedOrder, account: string): Field[] {
  const { permId, status, filled, quantity } = order;
  const [trailStop, trailPercent] = trailOf(order);
  const reported = terms({ ...order, quantity: status === "Filled" ? 0 : quantity }, account);
  return [
    101,
    ...reported,
    permId,
    ...blanks(32),
    trailStop,
    trailPercent,
    ...blanks(14),
    status,
    ...blanks(3),
    trailStop,
    ...blanks(5),
    filled,
    ...blanks(15),
  ];
}

export function executionFrame(requestId: Field, order: SimulatedOrder, { accounts, today }: World): Field[] {
  const { orderId, permId, listing, action, filled, price } = order;
  const execution = [`0000e0d5.${permId}.01.01`, `${compact(today)} 09:41:07 US/Eastern`, accounts[0], "SMART"];
  const side = action === "BUY" ? "BOT" : "SLD";
  return [
    11,
    requestId,
    orderId,
    ...contractFields(listing),
    ...execution,
    side,
    filled,
    price,
    permId,
    CLIENT_ID,
    0,
    filled,
    price,
    REFERENCE,
    ...blanks(5),
  ];
}

function terms({ listing, action, quantity, type, price }: SimulatedOrder, account: string): Field[] {
  const [limit, stop] = [type === "LMT" ? price : "", type === "STP" ? price : ""];
  return [...contractFields(listing), action, quantity, type, limit, stop, "GTC", "", account, "", 0, REFERENCE];
}

function trailOf({ type, price }: SimulatedOrder): [Field, Field] {
  return type === "TRAIL" ? [price, TRAIL_PERCENT] : ["", ""];
}
