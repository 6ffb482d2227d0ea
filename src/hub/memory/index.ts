import type { Subject } from "../subject.ts";

export const memory: Subject = { migrations: [], routes: [] };
