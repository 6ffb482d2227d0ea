import { join } from "node:path";
import { createOutbound } from "../../http/outbound.ts";
import { withFileLock } from "../../local/file-lock.ts";
import { digestOf } from "../documents/links.ts";
import type { KeyRotationPayload } from "../documents/payloads.ts";
import type { Draft } from "../envelope/envelope.ts";
import { nodePrimitives } from "../envelope/node-primitives.ts";
import type { Keypair } from "../envelope/sealing.ts";
import { type Published, publishDocument, publishOnce } from "../fetch/fetching.ts";
import type { MirrorClient } from "../fetch/mirror-client.ts";
import { type KeyDirectory, keyDirectory } from "../identity/did-web.ts";
import { type Identity, keysOf, loadIdentity, rotateIdentity } from "../identity/key-file.ts";
import { refuseSecrets } from "../scanner/scanner.ts";
import { SealError } from "../seal-error.ts";
import { type Checkout, checkoutAt } from "./checkout.ts";
import { type Destination, mirrorDestination } from "./destination.ts";
import { type FounderPin, pinnedFounder } from "./founder-pins.ts";
import { hubDestination } from "./hub-destination.ts";
import { type Detail, keyFileFor, type SealSettings } from "./settings.ts";

/** One identity at one mirror: the context of every Seal tool. The key file is read afresh for each use. */
export class SealSession {
  readonly destination: Destination;
  readonly mirror: MirrorClient;
  readonly keyFile: string;
  readonly pinFile: string;
  readonly author: string | undefined;
  readonly keysOf: KeyDirectory;
  readonly directory: string | undefined;
  readonly detail: Detail;
  readonly #settings: SealSettings;
  readonly #introduced: Set<string>;

  static async open(settings: SealSettings): Promise<SealSession> {
    const session = new SealSession(settings, await destinationFor(settings));
    // A mirror that is down is pinned by a later session, and the first call reports it.
    await session.founderPin().catch(async (error: unknown) => {
      if (error instanceof SealError) return;
      await session.close();
      throw error;
    });
    return session;
  }

  private constructor(settings: SealSettings, destination: Destination, shared?: SealSession) {
    this.#settings = settings;
    this.#introduced = shared ? shared.#introduced : new Set();
    this.directory = settings.directory;
    this.detail = settings.detail ?? "full";
    this.destination = destination;
    this.mirror = destination.mirror;
    this.keyFile = keyFileFor(settings);
    this.pinFile = join(settings.home, "seal", "founders.json");
    this.author = settings.author;
    this.keysOf = shared?.keysOf ?? keyDirectory(createOutbound({ allowPrivate: settings.allowPrivate }));
  }

  /** The same identity and mirror, for a caller who works elsewhere. It needs no closing of its own. */
  with(changes: Pick<SealSettings, "directory" | "detail">): SealSession {
    return new SealSession({ ...this.#settings, ...changes }, this.destination, this);
  }

  async checkout(): Promise<Checkout | undefined> {
    return this.directory === undefined ? undefined : checkoutAt(this.directory);
  }

  identity(): Promise<Identity> {
    return loadIdentity(this.keyFile);
  }

  /** Every key that this identity has had, the current one first. */
  async dids(): Promise<string[]> {
    return keysOf(await this.identity()).map(({ did }) => did);
  }

  /** The key to write with, once the mirror knows whose it is. This also finishes a rotation that was cut short. */
  async signingKey(): Promise<Keypair> {
    const { current, rotations } = await this.identity();
    if (this.#introduced.has(current.did)) return current;
    await this.destination.bind?.(current);
    for (const rotation of rotations) await this.mirror.publish(rotation);
    this.#introduced.add(current.did);
    return current;
  }

  /** Scans, signs and publishes. A note or a capability that this identity already published is given back instead. */
  async publish(content: Draft): Promise<Published> {
    refuseSecrets(content);
    const draft = { author: this.author, ...content };
    const keypair = await this.signingKey();
    const digest = digestOf(draft, nodePrimitives);
    if (!digest) return publishDocument(this.mirror, draft, keypair);
    // Callers address a capability's own signer, so a new key announces it anew.
    const authors = draft.type === "capability" ? [keypair.did] : await this.dids();
    return withFileLock(`${this.keyFile}.${digest.slice(0, 16)}`, () =>
      publishOnce(this.mirror, draft, keypair, authors),
    );
  }

  /** Changes the key file. The mirror is told by the next write, or at once by `signingKey`. */
  rotate(reason: KeyRotationPayload["reason"]): Promise<Identity> {
    return rotateIdentity(this.keyFile, reason);
  }

  founderPin(): Promise<FounderPin> {
    return pinnedFounder(this.pinFile, this.destination);
  }

  async close(): Promise<void> {
    await this.destination.close?.();
  }
}

/** Opens a session at its first use, and again if that failed. */
export function lazySession(settings: () => SealSettings | Promise<SealSettings>): {
  get(): Promise<SealSession>;
  close(): Promise<void>;
} {
  let opening: Promise<SealSession> | undefined;
  const open = async (): Promise<SealSession> => SealSession.open(await settings());
  return {
    get() {
      opening ??= open().catch((error: unknown) => {
        opening = undefined;
        throw error;
      });
      return opening;
    },
    async close() {
      const session = await opening?.catch(() => undefined);
      opening = undefined;
      await session?.close();
    },
  };
}

async function destinationFor(settings: SealSettings): Promise<Destination> {
  if (settings.mirror) return mirrorDestination(settings.mirror);
  if (settings.hub) return hubDestination(settings.hub);
  const { localDestination } = await import("./local-destination.ts");
  return localDestination(join(settings.home, "seal", "store"), (await loadIdentity(keyFileFor(settings))).current);
}
