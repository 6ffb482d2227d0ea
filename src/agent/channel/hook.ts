import { once } from "node:events";
import { rm } from "node:fs/promises";
import { type IncomingMessage, request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { z } from "zod";
import { agentFolder, readLaunches } from "../../local/agent-launches.ts";
import { formatVersion, readJsonFile, writeJsonFile } from "../../local/json-file.ts";
import { isInside, resolvedPath } from "../../local/paths.ts";

const BRIDGE_FILE = "bridge.json";
const bridgeFile = z.object({ version: formatVersion(1), pid: z.number(), port: z.number(), token: z.string() });
type Bridge = Pick<z.infer<typeof bridgeFile>, "port" | "token">;

/** Tells the hook command where this process's bridge is. Returns the way to take that back. */
export async function announceBridge(folder: string, bridge: Bridge): Promise<() => Promise<void>> {
  await writeJsonFile(join(folder, BRIDGE_FILE), { version: 1, pid: process.pid, ...bridge });
  return () => rm(join(folder, BRIDGE_FILE), { force: true });
}

/** What a PermissionRequest hook prints for this input. With no channel in its directory, `undefined`. */
export async function askBridge(
  home: string,
  cwd: string,
  input: string,
  profile?: string,
): Promise<string | undefined> {
  const bridge = await findBridge(home, resolvedPath(".", cwd), profile?.toLowerCase());
  if (!bridge) return undefined;
  // Not fetch, which stops waiting for an answer after five minutes.
  const headers = { Authorization: `Bearer ${bridge.token}`, "Content-Type": "application/json" };
  const call = request({ host: "127.0.0.1", port: bridge.port, method: "POST", headers, agent: false }).end(input);
  const [response] = (await once(call, "response")) as [IncomingMessage];
  const body = await text(response);
  if (response.statusCode !== 200) throw new Error(`The approval bridge answered ${response.statusCode}: ${body}`);
  return body;
}

/** The running channel that was started nearest above `cwd`. A dead one's port may be anyone's by now. */
async function findBridge(home: string, cwd: string, profile: string | undefined): Promise<Bridge | undefined> {
  const [nearest] = (await readLaunches(home))
    .filter((launch) => launch.mode === "channel" && launch.pid && isInside(launch.cwd, cwd))
    .filter((launch) => !profile || (launch.profile ?? launch.handle).toLowerCase() === profile)
    .sort((a, b) => b.cwd.length - a.cwd.length || b.startedAt.localeCompare(a.startedAt));
  const bridge = nearest && (await readJsonFile(join(agentFolder(home, nearest.agentId), BRIDGE_FILE), bridgeFile));
  return bridge?.pid === nearest?.pid ? bridge : undefined;
}
