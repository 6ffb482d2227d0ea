import { version } from "../../local/package.ts";
import { ToolError } from "../../tools/tool.ts";

export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

export interface DownloadOptions {
  signal: AbortSignal;
  maxBytes?: number;
  timeoutMs?: number;
  /** An address for the publisher to write to. */
  contact?: string;
}

const MAX_REDIRECTS = 3;

/** Whether a link is HTTPS and on the same organisation's domain as `home`: bea.gov for apps.bea.gov. */
export function isOnSiteOf(link: string, home: string): boolean {
  if (!URL.canParse(link)) return false;
  const { protocol, hostname, username, port } = new URL(link);
  const domain = new URL(home).hostname.replace(/^[^.]+\./, "");
  return protocol === "https:" && !username && !port && `.${hostname}`.endsWith(`.${domain}`);
}

/** Gets a page as text. Errors name only the host, since an address can hold a token. */
export async function download(fetch: Fetch, address: string, options: DownloadOptions): Promise<string> {
  const { maxBytes = 2 * 1024 * 1024, timeoutMs = 15_000, contact } = options;
  const { host } = new URL(address);
  const deadline = AbortSignal.timeout(timeoutMs);
  const init = {
    redirect: "manual",
    signal: AbortSignal.any([options.signal, deadline]),
    headers: { "user-agent": `Canon/${version}${contact ? ` (${contact})` : ""}` },
  } as const;
  try {
    let url = address;
    for (let redirects = 0; redirects <= MAX_REDIRECTS && isOnSiteOf(url, address); redirects++) {
      const response = await fetch(url, init);
      if (response.ok) return await textUpTo(maxBytes, response, host);
      await response.body?.cancel();
      const location = response.status < 400 && response.headers.get("location");
      if (!location) throw new ToolError(`http_${response.status}`, `${host} answered HTTP ${response.status}.`);
      url = new URL(location, url).href;
    }
    throw new ToolError("redirect_refused", `${host} redirected off its own site, or too often.`);
  } catch (error) {
    if (error instanceof ToolError) throw error;
    if (deadline.aborted) throw new ToolError("source_silent", `${host} did not answer within ${timeoutMs / 1000} s.`);
    throw new ToolError("source_unreachable", `${host} cannot be reached.`);
  }
}

async function textUpTo(maxBytes: number, { body }: Response, host: string): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > maxBytes) throw new ToolError("source_too_large", `${host} sent more than ${maxBytes} bytes.`);
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}
