import { clear } from "idb-keyval";
import { z } from "zod";
import { HubClient } from "../../client/hub-client.ts";
import { me } from "../../protocol/accounts.ts";

const KEY = "canon.session.v1";

const storedSession = z.object({ pageSecret: z.string(), me });
export type Session = z.infer<typeof storedSession>;

/** Fixed for the life of the page: signing in or out loads it afresh, so nothing of one person's reaches the next. */
export const session: Session | undefined = storedSession.safeParse(JSON.parse(localStorage.getItem(KEY) ?? "{}")).data;

export const hub = new HubClient({ url: location.origin, pageSecret: session?.pageSecret });

window.addEventListener("storage", ({ key }) => {
  if (key === KEY || key === null) location.reload();
});

export async function beginSession(next: Session, path: string): Promise<void> {
  if (localStorage.getItem("canon.account.v1") !== next.me.id) await forgetEverything();
  localStorage.setItem("canon.account.v1", next.me.id);
  localStorage.setItem(KEY, JSON.stringify(next));
  location.replace(path);
}

/** After signing out, or being signed out from another device. */
export async function endSession(): Promise<void> {
  await forgetEverything();
  location.replace("/sign-in");
}

/** Whether this page may still store things. Another tab, or this one, may have just signed out. */
export function sessionStands(): boolean {
  return session !== undefined && (localStorage.getItem(KEY)?.includes(session.pageSecret) ?? false);
}

async function forgetEverything(): Promise<void> {
  localStorage.clear();
  await clear();
}
