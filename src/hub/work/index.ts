import type { Subject } from "../subject.ts";

export const work: Subject = { migrations: [], routes: [] };
