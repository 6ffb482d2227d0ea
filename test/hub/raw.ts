import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";

/** Begins a request with exactly these headers, which fetch would not allow. `finish(body)` ends it. */
export function begin(url, method, path, headers = {}) {
  const sending = request(url + (path.startsWith("/") ? path : `/api/v1/${path}`), { method, headers, agent: false });
  const replied = once(sending, "response");
  // The hub may refuse, and hang up, before it has read the body.
  sending.on("error", () => {});
  async function finish(body) {
    sending.end(body === undefined || typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body));
    const [response] = await replied;
    const content = await text(response);
    const json = response.headers["content-type"]?.startsWith("application/json") ? JSON.parse(content) : undefined;
    return { status: response.statusCode, headers: response.headers, text: content, json, code: json?.error?.code };
  }
  return { sending, replied, finish };
}

/** A path with no leading slash is under the API's root. */
export function send(url, method, path, { headers, body } = {}) {
  return begin(url, method, path, headers).finish(body);
}

export function as({ token }) {
  return { Authorization: `Bearer ${token}` };
}

/** The status with which a call through the typed client ends, 200 standing for any success. */
export function statusOf(call) {
  return call.then(
    () => 200,
    ({ status }) => status,
  );
}
