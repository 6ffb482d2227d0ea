import type { Subject } from "../subject.ts";
import { attachmentRoutes } from "./attachments.ts";
import { migrations } from "./tables.ts";

export const rooms: Subject = { migrations, routes: attachmentRoutes };
