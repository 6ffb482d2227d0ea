import type { Db } from "../tables.ts";

export async function readSetting(db: Db, name: string): Promise<string | undefined> {
  return (await db.selectFrom("settings").select("value").where("name", "=", name).executeTakeFirst())?.value;
}

export async function saveSetting(db: Db, name: string, value: string): Promise<void> {
  await db
    .insertInto("settings")
    .values({ name, value })
    .onConflict((conflict) => conflict.column("name").doUpdateSet({ value }))
    .execute();
}

/** The stored value, which is `first` if there was none. Call it inside a write. */
export async function readOrCreateSetting(db: Db, name: string, first: string): Promise<string> {
  const stored = await readSetting(db, name);
  if (stored === undefined) await saveSetting(db, name, first);
  return stored ?? first;
}
