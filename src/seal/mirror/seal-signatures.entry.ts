import { serveCalls } from "../../local/thread.ts";
import { nodePrimitives } from "../envelope/node-primitives.ts";
import type { Signed } from "../envelope/sealing.ts";

const checker = {
  areGenuine: (documents: Signed[][]): boolean[] => documents.map((each) => each.every(nodePrimitives.verify)),
};
export type SignatureChecker = typeof checker;

serveCalls(() => checker);
