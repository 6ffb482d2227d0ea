export const artifactsApi = {};

export type ArtifactEvents = Record<never, never>;
