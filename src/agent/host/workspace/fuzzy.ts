/** The paths that have the letters of `query` in order, best first. Letter case and spaces do not count. */
export function bestMatches(paths: readonly string[], query: string): string[] {
  const wanted = query.toLowerCase().replace(/\s+/g, "");
  const scored = paths.flatMap((path) => {
    const cost = costOf(path.toLowerCase(), wanted);
    return cost === undefined ? [] : { path, cost };
  });
  return scored
    .sort((a, b) => a.cost - b.cost || a.path.length - b.path.length || (a.path < b.path ? -1 : 1))
    .map(({ path }) => path);
}

/** A whole name beats the start of one, which beats letters that stand together, which beat scattered ones. */
function costOf(path: string, wanted: string): number | undefined {
  const runs = runsOf(path, wanted);
  if (runs === undefined) return undefined;
  const name = path.slice(path.lastIndexOf("/") + 1);
  if (path === wanted || path.endsWith(`/${wanted}`)) return 0;
  if (name.startsWith(wanted) || path.startsWith(wanted)) return 1;
  if (name.includes(wanted)) return 2;
  if (path.includes(wanted)) return 3;
  return 3 + Math.min(runsOf(name, wanted) ?? Infinity, runs + 1);
}

/** In how many pieces `wanted` is found, taking the longest piece that leaves room for the rest each time. */
function runsOf(text: string, wanted: string): number | undefined {
  const latest: number[] = [];
  for (let at = wanted.length - 1, end = text.length; at >= 0; at--) {
    end = end > 0 ? text.lastIndexOf(wanted.charAt(at), end - 1) : -1;
    if (end < 0) return undefined;
    latest[at] = end;
  }
  let runs = 0;
  for (let at = 0, from = 0; at < wanted.length; runs++) {
    let length = 1;
    const startOf = (size: number): number => text.indexOf(wanted.slice(at, at + size), from);
    while (
      at + length < wanted.length &&
      startOf(length + 1) >= 0 &&
      startOf(length + 1) + length <= (latest[at + length] ?? -1)
    )
      length++;
    [from, at] = [startOf(length) + length, at + length];
  }
  return runs;
}
