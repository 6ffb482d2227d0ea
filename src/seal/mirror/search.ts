import { signerOf } from "../envelope/envelope.ts";
import type { AuthorProfile, SearchOptions, SearchResult, Standing } from "../resolver/results.ts";
import { readSuccession } from "./deletion.ts";
import { listAll } from "./listing.ts";
import type { Mirror } from "./mirror.ts";
import { latestHeartbeat } from "./presence.ts";

const HISTORY_LENGTH = 10;

export async function resolve(
  mirror: Mirror,
  query: string,
  { type, limit = 10 }: SearchOptions,
): Promise<SearchResult[]> {
  const { read } = mirror.database;
  const groups = await mirror.keyGroups();
  const ranked = await mirror.index.ask((index) => index.call("search", query, type, limit, groups));
  const served = await listAll(read, { hashes: ranked.map(({ hash }) => hash) }, limit);
  const results: SearchResult[] = [];
  for (const hit of ranked) {
    const envelope = served.find(({ hash }) => hash === hit.hash)?.envelope;
    const presence = envelope?.type === "capability" ? await latestHeartbeat(read, signerOf(envelope)) : undefined;
    if (envelope) results.push({ ...hit, envelope, presence });
  }
  return results;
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
