import { join } from "node:path";
import { z } from "zod";
import { formatVersion, readJsonFile, writeJsonFile } from "../../../local/json-file.ts";
import type { HostCall } from "../../../protocol/host-calls.ts";
import type { Sharing } from "../../../protocol/turns.ts";

const TURNS_REMEMBERED = 5_000;

/** The newest grant is the one in force. Each lists the turns that began under it. */
const storedSharing = z.object({
  version: formatVersion(1),
  grants: z.array(z.object({ people: z.array(z.string()), turns: z.array(z.string()) })),
});
type Grants = z.infer<typeof storedSharing>["grants"];

/** With whom the owner shares each room's details. Only this says so: the hub is never asked. */
export class SharedDetails {
  readonly #folder: string;
  #changing: Promise<unknown> = Promise.resolve();

  constructor(folder: string) {
    this.#folder = folder;
  }

  async of(roomId: string): Promise<Sharing> {
    const grant = (await this.#read(roomId)).at(-1);
    return { on: grant !== undefined, people: grant?.people ?? [] };
  }

  share(roomId: string, people: string[]): Promise<unknown> {
    return this.#change(roomId, (grants) => [...grants, { people, turns: [] }]);
  }

  takeBack(roomId: string): Promise<unknown> {
    return this.#change(roomId, () => []);
  }

  /** Puts a turn that begins under the grant in force, and gives its people. */
  async cover(roomId: string, turnId: string): Promise<string[]> {
    if (!(await this.of(roomId)).on) return [];
    const grants = await this.#change(roomId, (grants) =>
      grants.map((grant) =>
        grant === grants.at(-1) ? { ...grant, turns: [...grant.turns, turnId].slice(-TURNS_REMEMBERED) } : grant,
      ),
    );
    return grants.at(-1)?.people ?? [];
  }

  /** A call about one turn needs the grant that covers it. Any other needs the one in force. */
  async allows({ caller, settings }: HostCall, turnId: string | undefined): Promise<boolean> {
    const grants = settings ? await this.#read(settings.roomId) : [];
    const grant = turnId === undefined ? grants.at(-1) : grants.find(({ turns }) => turns.includes(turnId));
    return grant?.people.includes(caller.id) ?? false;
  }

  #change(roomId: string, change: (grants: Grants) => Grants): Promise<Grants> {
    const changed = this.#changing.then(async () => {
      const grants = change(await this.#read(roomId));
      await writeJsonFile(this.#path(roomId), { version: 1, grants });
      return grants;
    });
    this.#changing = changed.catch(() => {});
    return changed;
  }

  /** A file that cannot be read shares nothing. */
  async #read(roomId: string): Promise<Grants> {
    return (await readJsonFile(this.#path(roomId), storedSharing).catch(() => undefined))?.grants ?? [];
  }

  #path(roomId: string): string {
    return join(this.#folder, `${encodeURIComponent(roomId)}.json`);
  }
}
