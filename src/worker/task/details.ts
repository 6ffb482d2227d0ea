import { Bodies } from "../../core/record/bodies.ts";
import { workerFolder } from "./records.ts";

export function taskBodies(home: string): Bodies {
  return new Bodies(workerFolder(home, "records"));
}

/** It names the repository, so that whose details these are never rests on what the hub says later. */
export function recordIdOf(repoId: string, taskId: string): string {
  return `${repoId}-${taskId}`;
}
