import { isIP } from "node:net";
import { hostname } from "node:os";
import type { MiddlewareHandler } from "hono";
import { HttpError, invalid } from "../http/http-error.ts";
import type { Hub } from "./hub.ts";

/** Refuses requests that another site makes a browser send, directly or by pointing its own name at this machine. */
export function originGuard(hub: Hub): MiddlewareHandler {
  const machine = hostname().toLowerCase();
  const ownNames = new Set(["localhost", machine, `${machine}.local`, hub.options.listen.toLowerCase()]);
  return (c, next) => {
    const host = (c.req.header("Host") ?? "").toLowerCase();
    const name = host.replace(/:\d+$/, "");
    if (!isIP(name.replace(/^\[|\]$/g, "")) && !ownNames.has(name) && name !== new URL(hub.publicUrl).hostname) {
      const message = "This hub does not answer to that name. Start it with --public-url set to the address you use.";
      throw new HttpError(403, "wrong_host", message);
    }
    const origin = c.req.header("Origin");
    if (origin !== undefined && ![hub.publicUrl, `http://${host}`, `https://${host}`].includes(origin)) {
      throw new HttpError(403, "wrong_origin", "Pages from other origins cannot call this hub.");
    }
    if (c.req.url.includes("%00")) throw invalid("The address holds a NUL.");
    return next();
  };
}
