import { isIP } from "node:net";
import type { MiddlewareHandler } from "hono";
import { HttpError } from "../../http/http-error.ts";

/**
 * A mirror has no sign-in, so one on loopback is private only if web pages cannot reach it: neither directly, nor by
 * pointing their own name at this machine.
 */
export function browserGuard(listen: string, publicUrl?: string): MiddlewareHandler {
  const isLoopback = /^(?:127\.|::1$|localhost$)/.test(listen);
  const ownNames = ["localhost", publicUrl && new URL(publicUrl).hostname];
  return (c, next) => {
    if (c.req.header("Origin") !== undefined) {
      throw new HttpError(403, "wrong_origin", "Web pages cannot call this mirror.");
    }
    const name = (c.req.header("Host") ?? "").toLowerCase().replace(/:\d+$|^\[|\](?::\d+)?$/g, "");
    if (isLoopback && !isIP(name) && !ownNames.includes(name)) {
      const message =
        "This mirror does not answer to that name. Start it with --public-url set to the address you use.";
      throw new HttpError(403, "wrong_host", message);
    }
    return next();
  };
}
