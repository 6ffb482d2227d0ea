import { createContext } from "react";

/** Lets go of the room's end, so that a row which opens stays under the finger. */
export const LeaveEnd = createContext<() => void>(() => {});
