import { constants, fstatSync, readSync } from "node:fs";
import { type FileHandle, open, readdir } from "node:fs/promises";
import { join } from "node:path";
import { RECORD_LIMITS } from "../../protocol/parts.ts";
import type { TurnEvent } from "../runtime.ts";

/**
 * Of a command that fails, Claude Code passes on 10,000 characters from near its start, and deletes the file that held
 * the rest. That file is kept open here until the call's result has been told.
 */
export class WholeOutputs {
  readonly #projects: string;
  readonly #kept = new Map<string, FileHandle>();

  constructor(env: NodeJS.ProcessEnv) {
    this.#projects = join(env.CLAUDE_CODE_TMPDIR || env.TMPDIR || "/tmp", `claude-${process.getuid?.()}`);
  }

  /** A command that has ended meanwhile has no file left, and keeps what the model was told. */
  async keep(callId: string, sessionId: string, taskId: string): Promise<void> {
    for (const project of await readdir(this.#projects).catch(() => [])) {
      const path = join(this.#projects, project, sessionId, "tasks", `${taskId}.output`);
      const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK).catch(() => {});
      if (file) return void this.#kept.set(callId, file);
    }
  }

  /** The same event, but a result that was cut has as much of the output's end as a record keeps. */
  complete(event: TurnEvent): TurnEvent {
    if (event.kind !== "tool-ended" || !event.result?.truncated) return event;
    const fd = this.#kept.get(event.id)?.fd;
    const stats = fd === undefined ? undefined : fstatSync(fd);
    if (fd === undefined || !stats?.isFile() || stats.size === 0) return event;
    const end = Buffer.alloc(Math.min(stats.size, RECORD_LIMITS.bodyCharacters));
    const output = end.toString("utf8", 0, readSync(fd, end, 0, end.length, stats.size - end.length));
    return { ...event, result: { ...event.result, output, truncated: end.length < stats.size } };
  }

  async release(callId: string): Promise<void> {
    const file = this.#kept.get(callId);
    this.#kept.delete(callId);
    await file?.close();
  }
}
