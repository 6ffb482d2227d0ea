import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { api, type HubClient, HubError, untilAnswered } from "../../client/index.ts";
import { privateDirectory } from "../../local/home.ts";
import { formatVersion, readJsonFile, writeJsonFile } from "../../local/json-file.ts";
import type { Log } from "../../local/log.ts";
import { type TurnEnding, turnEnding } from "../../protocol/host.ts";

/** A revoked key or a stale lease. Any other refusal, a proxy's included, is of this one reply. */
const HOST_REFUSED = [401, 409];

const savedReply = z.object({ version: formatVersion(1), agentId: z.string(), turnId: z.string(), ending: turnEnding });
type SavedReply = z.infer<typeof savedReply>;

export interface ReplyOptions {
  home: string;
  agentId: string;
  hub: HubClient;
  log: Log;
  /** Gives up on an unreachable hub. The reply stays saved. */
  signal: AbortSignal;
}

/** Finished replies. Each is on disk from before it is sent until the hub has it. */
export class Replies {
  readonly #options: ReplyOptions;
  readonly #folder: string;

  constructor(options: ReplyOptions) {
    this.#options = options;
    this.#folder = privateDirectory(options.home, "claude-completed-output");
  }

  /** Those that an earlier process did not deliver. */
  async left(): Promise<SavedReply[]> {
    const names = (await readdir(this.#folder)).filter((name) => name.endsWith(".json"));
    const found = await Promise.all(
      names.map((name) =>
        readJsonFile(join(this.#folder, name), savedReply).catch((err: unknown) => {
          this.#options.log.warn({ err }, "A saved reply cannot be read, and stays where it is");
        }),
      ),
    );
    return found.flatMap((reply) => (reply?.agentId === this.#options.agentId ? [reply] : []));
  }

  /** Ends a turn, once `alsoSaving` is on disk too. Says how many more are waiting in its room. */
  async deliver(turnId: string, ending: TurnEnding, alsoSaving?: Promise<unknown>): Promise<number> {
    const reply: SavedReply = { version: 1, agentId: this.#options.agentId, turnId, ending };
    await writeJsonFile(this.#path(turnId), reply).catch((err: unknown) => {
      this.#options.log.error({ err }, "A reply could not be saved, so it is sent unsaved");
    });
    await alsoSaving;
    return this.send(reply);
  }

  async send({ turnId, ending }: SavedReply): Promise<number> {
    try {
      const queued = await this.#end(turnId, ending);
      await rm(this.#path(turnId), { force: true });
      return queued;
    } catch (error) {
      if (!(error instanceof HubError) || error.passing || HOST_REFUSED.includes(error.status)) throw error;
      this.#options.log.error({ err: error }, `The hub refused a reply. It is kept in ${this.#path(turnId)}`);
      if (error.status === 404) return 0;
      const text = `The answer could not be posted, and is kept on the agent's machine. ${error.message}`;
      return this.#end(turnId, { kind: "notice", parts: [text], trail: [] });
    }
  }

  async #end(id: string, body: TurnEnding): Promise<number> {
    const { hub, signal } = this.#options;
    return (await untilAnswered(() => hub.call(api.endTurn, { params: { id }, body, signal }), signal)).queued;
  }

  #path(turnId: string): string {
    return join(this.#folder, `${encodeURIComponent(turnId)}.json`);
  }
}
