import { lazy } from "react";

/** For a room, which should not load all of this to show a conversation. */
export const ChangeInRoom = lazy(async () => ({ default: (await import("./in-chat.tsx")).ChangeInRoom }));
export const ChangeFromMessage = lazy(async () => ({ default: (await import("./in-chat.tsx")).ChangeFromMessage }));
