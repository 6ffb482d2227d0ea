import { parentPort, workerData } from "node:worker_threads";
import { IndexEngine } from "./index-engine.ts";
import { isDamage, removeIndexFile } from "./index-file.ts";
import type { Answer, Call } from "./index-thread.ts";

const path = workerData as string;
let engine: IndexEngine | undefined;

parentPort?.on("message", ({ id, method, args }: Call) => {
  const answer: Answer = { id };
  try {
    engine ??= new IndexEngine(path);
    answer.value = Reflect.apply(engine[method], engine, args);
  } catch (error) {
    answer.failure = { message: (error as Error).message, damaged: isDamage(error) };
    if (answer.failure.damaged) {
      engine?.close();
      engine = undefined;
      removeIndexFile(path);
    }
  }
  parentPort?.postMessage(answer);
});
