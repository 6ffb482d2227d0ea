import { useEffect, useEffectEvent } from "react";
import type { EventType, HubEvent, HubEvents } from "../../protocol/events.ts";

const bus = new EventTarget();

/** Listens until the returned function is called. After a gap in the stream, every query is fetched again by itself. */
export function onHubEvent<Type extends EventType>(type: Type, listener: (data: HubEvents[Type]) => void): () => void {
  const handle = (event: Event): void => listener((event as CustomEvent<HubEvents[Type]>).detail);
  bus.addEventListener(type, handle);
  return () => bus.removeEventListener(type, handle);
}

/** Listens while the component is mounted. */
export function useHubEvent<Type extends EventType>(type: Type, listener: (data: HubEvents[Type]) => void): void {
  const latest = useEffectEvent(listener);
  useEffect(() => onHubEvent(type, (data) => latest(data)), [type]);
}

export function announce({ type, data }: HubEvent): void {
  bus.dispatchEvent(new CustomEvent(type, { detail: data }));
}
