export const workApi = {};

export type WorkEvents = Record<never, never>;
