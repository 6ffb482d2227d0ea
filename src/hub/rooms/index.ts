import type { Subject } from "../subject.ts";
import { attachmentRoutes } from "./attachments.ts";
import { messageRoutes } from "./message-routes.ts";
import { roomRoutes } from "./room-routes.ts";
import { migrations } from "./tables.ts";

export const rooms: Subject = { migrations, routes: [...roomRoutes, ...messageRoutes, ...attachmentRoutes] };
