import { isInside, resolvedPath } from "../local/paths.ts";
import type { ToolCall } from "../runtime/tool-call.ts";

const LEAVES_ITS_FOLDER = /(^|[{,])\s*[/~]|\.\./;

/**
 * Where a call would really read or write, through every link. One that could reach further than it says, by a
 * pattern or by a path that the runtime would first tidy, also gets the root of the file system.
 */
export function reachOf({ paths, search }: Pick<ToolCall, "paths" | "search">, directory: string): string[] {
  const resolved = paths.map((path) => resolvedPath(path.trim(), directory));
  const unbounded = paths.some((path) => path !== path.trim()) || LEAVES_ITS_FOLDER.test(search?.files ?? "");
  return unbounded ? [...resolved, "/"] : resolved;
}

/** A call that names no path is not known to stay anywhere. */
export function staysInside(directory: string, reach: string[]): boolean {
  return reach.length > 0 && reach.every((path) => isInside(directory, path));
}
