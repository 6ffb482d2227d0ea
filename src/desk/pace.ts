/** How long the daemon waits, and how fast it asks. */
export const PACE = {
  /** The gateway disconnects a client that sends more than 50. */
  messagesPerSecond: 40,
  handshakeMs: 5_000,
  requestMs: 10_000,
  historyMs: 15_000,
  /** How long to wait for ticks and P&L, which the gateway may rightly never send. */
  settleMs: 3_000,
  heartbeatMs: 30_000,
  firstRetryMs: 1_000,
  longestRetryMs: 30_000,
  /** How often it reads the orders, and sees what else is due. */
  upkeepMs: 30_000,
  /** Flex allows ten requests a minute. */
  flexPollMs: 10_000,
  flexChunkMs: 60_000,
};

export type Pace = typeof PACE;
