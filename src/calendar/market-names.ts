export const MARKETS = ["us", "us-options", "de"] as const;
export type Market = (typeof MARKETS)[number];
