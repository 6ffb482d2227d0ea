export type PushTables = Record<never, never>;
