import { z } from "zod";
import type { AgentStatus } from "./agents.ts";
import type { ArtifactEvents } from "./artifacts.ts";
import type { Card } from "./cards.ts";
import { endpoint } from "./endpoint.ts";
import type { HostRequest, RoomSettings } from "./host.ts";
import type { LiveUpdate } from "./live-turn.ts";
import type { MemoryEvents } from "./memory.ts";
import type { Message } from "./messages.ts";
import type { PushEvents } from "./push.ts";
import type { WakeupEvents } from "./wakeups.ts";
import type { WorkEvents } from "./work.ts";

/** A stream that stays silent for longer than two of these is dead. */
export const PING_MS = 10_000;

/** Each event's type and data. Those marked live are not stored, and have no id. */
export interface HubEvents extends ArtifactEvents, MemoryEvents, PushEvents, WakeupEvents, WorkEvents {
  /** Live. The replay is over, and the stream stands at this cursor. */
  "stream.ready": { cursor: string };
  /** Live. */
  "stream.ping": { cursor: string };
  /** Live. The cursor is too old to resume from: fetch everything again. The stream carries on from now. */
  "stream.reload": Record<string, never>;
  "credential.revoked": { credentialId: string };
  /** Someone joined, left or changed, or an agent did. */
  "accounts.changed": Record<string, never>;
  /** Live. */
  "presence.changed": { online: string[]; offline: string[] };
  "room.joined": { roomId: string };
  "room.left": { roomId: string };
  /** Its title or members changed. */
  "room.updated": { roomId: string };
  /** My own read mark or mute, for my other devices. */
  "membership.updated": { roomId: string; readSeq: number; muted: boolean };
  "message.created": Message;
  "message.updated": Message;
  "card.updated": Card;
  "agent.updated": { roomId: string; status: AgentStatus };
  /** Live. */
  "turn.delta": { roomId: string; turnId: string; agentId: string } & LiveUpdate;
  /** For the host: a turn is waiting in this room. */
  "turn.queued": { roomId: string };
  /** For the host. */
  "turn.stop": { turnId: string };
  /** For the host. */
  "settings.changed": RoomSettings;
  /** Live, for the host. */
  "host.requested": { requestId: string; request: HostRequest };
}

export type EventType = keyof HubEvents;
export type HubEvent = { [Type in EventType]: { type: Type; data: HubEvents[Type] } }[EventType];

export const eventsApi = {
  events: endpoint({
    method: "GET",
    path: "/events",
    access: "account",
    summary: "Everything I may see, as server-sent events. Last-Event-ID resumes with no gap or repeat",
    query: z.object({ unattended: z.stringbool().optional().describe("It does not show its person as online") }),
    reply: "events",
  }),
  openApi: endpoint({
    method: "GET",
    path: "/openapi.json",
    access: "anyone",
    summary: "This document",
    reply: z.record(z.string(), z.unknown()),
  }),
};
