export type WorkTables = Record<never, never>;
