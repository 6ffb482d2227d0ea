import type { Subject } from "../subject.ts";

export const artifacts: Subject = { migrations: [], routes: [] };
