export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, [Item, ...Item[]]> {
  const groups = new Map<Key, [Item, ...Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

export function unique<Item>(items: Iterable<Item>): Item[] {
  return [...new Set(items)];
}

export function mapValues<Key extends string, From, To>(
  record: Record<Key, From>,
  convert: (value: From, key: Key) => To,
): Record<Key, To> {
  const entries = Object.entries(record) as [Key, From][];
  return Object.fromEntries(entries.map(([key, value]) => [key, convert(value, key)])) as Record<Key, To>;
}

/** Of two dates, or two UTC times. */
export function earlier(a: string, b: string): string {
  return a.localeCompare(b) <= 0 ? a : b;
}

export function later(a: string, b: string): string {
  return earlier(a, b) === a ? b : a;
}
