import { workerData } from "node:worker_threads";
import { serveCalls } from "../../local/thread.ts";
import { IndexEngine } from "./index-engine.ts";
import { isDamage, removeIndexFile } from "./index-file.ts";

const path = workerData as string;
let engine: IndexEngine | undefined;

function discardIfDamaged(error: unknown): void {
  if (!isDamage(error)) return;
  engine?.close();
  engine = undefined;
  removeIndexFile(path);
}

serveCalls(() => (engine ??= new IndexEngine(path)), discardIfDamaged);
