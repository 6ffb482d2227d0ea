import { isIP } from "node:net";
import { generateVAPIDKeys, type VapidKeys } from "web-push";
import { readOrCreateSetting, readSetting } from "../events/settings.ts";
import type { Store } from "../store.ts";

const KEYS = "vapid_keys_v1";
const LOCAL_NAME = /^[^.]*$|\.(localhost|local|lan|internal|home\.arpa|test|invalid)$/;

/** The pair that every subscription is bound to. It is made on first use and kept in the database, for all processes. */
export async function vapidKeys(store: Store): Promise<VapidKeys> {
  const stored =
    (await readSetting(store.db, KEYS)) ??
    (await store.write(({ db }) => readOrCreateSetting(db, KEYS, JSON.stringify(generateVAPIDKeys()))));
  return JSON.parse(stored) as VapidKeys;
}

/** Who push services are told is sending. Apple refuses a subject that could not be on the internet, such as localhost. */
export function vapidSubject(publicUrl: string): string {
  const { protocol, hostname } = new URL(publicUrl);
  const isPublic = protocol === "https:" && !isIP(hostname) && !LOCAL_NAME.test(hostname);
  return isPublic ? `https://${hostname}` : "mailto:canon@example.com";
}
