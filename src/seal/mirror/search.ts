import { signerOf } from "../envelope/envelope.ts";
import type { Page } from "../fetch/wire.ts";
import type { AuthorProfile, Found, SearchOptions, SearchResult, Standing } from "../resolver/results.ts";
import { readSuccession } from "./deletion.ts";
import { listAll } from "./listing.ts";
import type { Mirror } from "./mirror.ts";
import { latestHeartbeat } from "./presence.ts";

const HISTORY_LENGTH = 10;

export async function search(mirror: Mirror, query: string, { limit = 10, ...options }: SearchOptions): Promise<Found> {
  const { read } = mirror.database;
  const groups = await mirror.keyGroups();
  const ranked = await mirror.index.ask((index) => index.call("search", query, { ...options, limit }, groups));
  const damaged: string[] = [];
  const wanted = { hashes: ranked.map(({ hash }) => hash), verify: true };
  const served = await listAll(read, wanted, limit, (hashes) => damaged.push(...hashes));
  const results: SearchResult[] = [];
  for (const hit of ranked) {
    const envelope = served.find(({ hash }) => hash === hit.hash)?.envelope;
    const presence = envelope?.type === "capability" ? await latestHeartbeat(read, signerOf(envelope)) : undefined;
    if (envelope) results.push({ ...hit, envelope, presence });
  }
  return { results, damaged: damaged[0] ? damaged : undefined };
}

export async function withStandings(mirror: Mirror, page: Page): Promise<Page> {
  const groups = await mirror.keyGroups();
  const hashes = page.items.map(({ hash }) => hash);
  const standings = await mirror.index.ask((index) => index.call("standings", hashes, groups));
  return { ...page, items: page.items.map((item, at) => ({ ...item, standing: standings[at] })) };
}

export async function standingOf(mirror: Mirror, hash: string): Promise<Standing | undefined> {
  const groups = await mirror.keyGroups();
  return mirror.index.ask((index) => index.call("standing", hash, groups));
}

export async function profileOf(mirror: Mirror, did: string): Promise<AuthorProfile> {
  const { read } = mirror.database;
  const [signers, groups] = await Promise.all([mirror.keysOf(did), mirror.keyGroups()]);
  const reputation = await mirror.index.ask((index) => index.call("reputation", did, signers, groups));
  const succession = await readSuccession(read);
  const relatives = signers.flatMap((key) => succession.relatives(key)).slice(0, 1000);
  const history = await listAll(read, { signers: reputation.keys.slice(0, 1000), newestFirst: true }, HISTORY_LENGTH);
  const rotations = await listAll(read, { signers: relatives, types: ["key-rotation"] }, 200);
  return {
    ...reputation,
    history: history.map(({ envelope }) => envelope),
    rotations: rotations.map(({ envelope }) => envelope),
  };
}
