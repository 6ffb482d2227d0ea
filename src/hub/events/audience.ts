/** Who gets an event. A topic is the id of a room or of an account, or `EVERY_PERSON`. */
export interface Audience {
  topic: string;
  except?: readonly string[];
}

export const EVERY_PERSON = "people";

export const toPeople: Audience = { topic: EVERY_PERSON };

export function toRoom(roomId: string, except?: readonly string[]): Audience {
  return { topic: roomId, except };
}

export function toAccount(accountId: string): Audience {
  return { topic: accountId };
}
