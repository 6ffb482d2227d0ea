export const memoryApi = {};

export type MemoryEvents = Record<never, never>;
