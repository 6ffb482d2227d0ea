import { accounts } from "./accounts/index.ts";
import { agents } from "./agents/index.ts";
import { artifacts } from "./artifacts/index.ts";
import { cards } from "./cards/index.ts";
import { events } from "./events/index.ts";
import { memory } from "./memory/index.ts";
import { operations } from "./operations/index.ts";
import { push } from "./push/index.ts";
import { rooms } from "./rooms/index.ts";
import { spending } from "./spending/index.ts";
import type { Subject } from "./subject.ts";
import { wakeups } from "./wakeups/index.ts";
import { work } from "./work/index.ts";

/** In the order their tables are made. The names are stored, each with its version. */
export const subjects: Record<string, Subject> = {
  events,
  operations,
  accounts,
  rooms,
  agents,
  cards,
  push,
  artifacts,
  work,
  memory,
  spending,
  wakeups,
};
