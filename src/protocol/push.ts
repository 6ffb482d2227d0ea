export const pushApi = {};

export type PushEvents = Record<never, never>;
