import { timingSafeEqual } from "node:crypto";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { answerError, HttpError, invalid } from "../../http/http-error.ts";
import { type Listening, listen } from "../../http/listen.ts";
import type { Log } from "../../local/log.ts";
import { hashSecret } from "../../local/secrets.ts";
import type { Permission } from "../../runtime/runtime.ts";
import { hookRequest, type PermissionPrompt, promptFromHook } from "./prompts.ts";

const PORTS_TO_TRY = 100;
const MAX_BYTES = 8 * 1024 * 1024;

export interface BridgeOptions {
  firstPort: number;
  token: string;
  cwd: string;
  log: Log;
  decide(prompt: PermissionPrompt, gone: AbortSignal): Promise<Permission | undefined>;
}

/** Takes a PermissionRequest hook's input by POST, and answers with what the hook should print. It can only ask. */
export async function startBridge({ firstPort, token, cwd, log, decide }: BridgeOptions): Promise<Listening> {
  const tooLarge = (): never => {
    throw new HttpError(413, "too_large", `The request is over ${MAX_BYTES / 2 ** 20} MiB.`);
  };
  const app = new Hono()
    .onError((error, c) => answerError(error, c, (err) => log.warn({ err }, "The approval bridge failed")))
    .use((c, next) => {
      const bearer = /^Bearer +(.+)$/i.exec(c.req.header("Authorization") ?? "")?.[1];
      if ([bearer, c.req.header("X-Canon-Approval-Token")].some((given) => given && isSame(given, token)))
        return next();
      throw new HttpError(401, "unauthorized", "Send the bridge's token as `Authorization: Bearer …`.");
    })
    .post("*", bodyLimit({ maxSize: MAX_BYTES, onError: tooLarge }), async (c) => {
      const request = hookRequest.safeParse(await c.req.json().catch(() => undefined)).data;
      if (!request) throw invalid("Send a PermissionRequest hook's input: JSON with tool_name and tool_input.");
      for (;;) {
        const prompt = await promptFromHook(request, cwd);
        const permission = await decide(prompt, c.req.raw.signal);
        if (!permission?.allow || (await prompt.stillHolds?.())) return c.json(hookOutput(permission));
      }
    });
  for (let port = firstPort; ; port++) {
    try {
      return await listen(app.fetch, { port, address: "127.0.0.1", what: "channel" });
    } catch (error) {
      const { cause } = error as { cause?: NodeJS.ErrnoException };
      if (cause?.code !== "EADDRINUSE" || port === firstPort + PORTS_TO_TRY) throw error;
    }
  }
}

function hookOutput(permission: Permission | undefined): object {
  if (!permission) return {};
  const decision = permission.allow ? { behavior: "allow" } : { behavior: "deny", message: permission.reason };
  return { hookSpecificOutput: { hookEventName: "PermissionRequest", decision } };
}

function isSame(given: string, token: string): boolean {
  return timingSafeEqual(Buffer.from(hashSecret(given)), Buffer.from(hashSecret(token)));
}
