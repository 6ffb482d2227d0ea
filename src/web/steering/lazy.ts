import { lazy } from "react";

/** A room needs each only now and then. */
export const WaitingMessage = lazy(async () => ({ default: (await import("./waiting-message.tsx")).WaitingMessage }));
export const RetryTurn = lazy(async () => ({ default: (await import("./retry-turn.tsx")).RetryTurn }));
export const SendChoices = lazy(async () => ({ default: (await import("./send-choices.tsx")).SendChoices }));
export const JobsBar = lazy(async () => ({ default: (await import("./jobs.tsx")).JobsBar }));
