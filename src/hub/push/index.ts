import type { Subject } from "../subject.ts";

export const push: Subject = { migrations: [], routes: [] };
