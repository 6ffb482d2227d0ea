import type { Contract, Execution, Order, OrderState } from "@stoqey/ib";

/** The library's events that the desk uses, with the arguments it uses. */
export interface GatewayEvents {
  server: [version: number];
  managedAccounts: [commaSeparated: string];
  nextValidId: [];
  currentTime: [];
  disconnected: [];
  /** A notice about the connection, and not about one request. */
  info: [message: string, code: number];
  error: [error: Error, code: number, requestId: number];
  accountSummary: [requestId: number, account: string, tag: string, value: string, currency: string];
  accountSummaryEnd: [requestId: number];
  updateAccountValue: [tag: string, value: string, currency: string, account: string];
  updatePortfolio: [contract: Contract];
  accountDownloadEnd: [account: string];
  pnl: [requestId: number];
  pnlSingle: [requestId: number];
  marketDataType: [requestId: number, type: number];
  tickPrice: [requestId: number, tick: number];
  tickOptionComputation: [requestId: number, tick: number];
  historicalData: [
    requestId: number,
    date: string,
    open?: number,
    high?: number,
    low?: number,
    close?: number,
    volume?: number,
  ];
  openOrder: [orderId: number, contract: Contract, order: Order, state: OrderState];
  orderStatus: [orderId: number, status: string, filled?: number, left?: number, price?: number, permanentId?: number];
  openOrderEnd: [];
  completedOrder: [contract: Contract, order: Order, state: OrderState];
  completedOrdersEnd: [];
  execDetails: [requestId: number, contract: Contract, execution: Execution];
  execDetailsEnd: [requestId: number];
  /** Our own: a frame that the library could not decode. Its events are dropped. */
  undecodable: [frame: string[]];
}

export type Listen = <Name extends keyof GatewayEvents>(
  name: Name,
  listener: (...args: GatewayEvents[Name]) => void,
) => void;

/** The first field of a frame, where the desk must know which reply was lost. */
export const FRAME = {
  openOrder: "5",
  portfolio: "7",
  execution: "11",
  history: "17",
  completedOrder: "101",
} as const;
