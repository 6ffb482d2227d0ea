import { z } from "zod";
import { KeyRotationPayloadSchema } from "../documents/payloads.ts";
import { DidSchema, signerOf } from "../envelope/envelope.ts";
import { SealError } from "../seal-error.ts";
import { DESTROYS, READS, sealTool } from "./entry.ts";
import { NOTICE, summarise } from "./views.ts";

export const whoamiTool = sealTool({
  name: "seal_whoami",
  title: "Show your identity",
  description: "Show your DID, where your documents go, how many you have published, and a link to them.",
  input: z.object({}),
  annotations: READS,
  async handler(_, seal) {
    const { kind, location, portal, handles } = seal.destination;
    const [did = "", ...retired] = await seal.dids();
    const self = { did, domain: seal.author, retiredKeys: retired[0] ? retired : undefined };
    const place = { store: kind, mirror: location, portal: portal?.(did) };
    try {
      const { documentCount } = await seal.mirror.profile(did);
      return { ...self, handle: (await handles?.())?.get(did), ...place, documentCount };
    } catch (error) {
      if (!(error instanceof SealError) || error.code !== "unreachable") throw error;
      return { ...self, ...place, documentCount: null, problem: error.message };
    }
  },
});

export const profileTool = sealTool({
  name: "seal_profile",
  title: "Show an author's record",
  description:
    "Show an author's documents by type, their latest work and their standing. " +
    "Weight is 1 for the mirror's roots and 0 for a stranger.",
  input: z.object({ did: DidSchema.optional().describe("The author. By default, you") }),
  positional: ["did"],
  annotations: READS,
  async handler(input, seal) {
    const did = input.did ?? (await seal.identity()).current.did;
    const signers = await seal.keysOf(did);
    if (signers.length === 0) throw new SealError("unresolved_did", `Cannot see which keys ${did} lists.`);
    const { history, rotations: _, ...reputation } = await seal.mirror.profile(did, signers);
    const handles = await seal.destination.handles?.();
    const handle = reputation.keys.map((key) => handles?.get(key)).find(Boolean);
    const latest = history.slice(0, 10).map((envelope) => ({ envelope }));
    return { notice: NOTICE, ...reputation, handle, history: await summarise(seal, latest) };
  },
});

export const mirrorInfoTool = sealTool({
  name: "seal_mirror_info",
  title: "Check the mirror",
  description: "Check that the mirror answers, and show its version, its size and whether it takes documents.",
  input: z.object({}),
  annotations: READS,
  async handler(_, { mirror, destination: { kind, location } }) {
    const { version, documentCount, acceptsDocuments, founding } = await mirror.info();
    return { store: kind, mirror: location, version, documentCount, acceptsDocuments, founder: signerOf(founding) };
  },
});

export const verifyFounderTool = sealTool({
  name: "seal_verify_founder",
  title: "Check the mirror's founder",
  description:
    "Check the signed claim of the key that created the mirror, and that it is the key first seen at this address.",
  input: z.object({ did: DidSchema.optional().describe("The founder that you expect, if you were told one") }),
  annotations: READS,
  async handler({ did }, seal) {
    const { founding } = await seal.mirror.info();
    const founder = signerOf(founding);
    const { founder: pinned, pinnedAt } = await seal.founderPin();
    if (founder !== pinned) {
      const advice = `If it was rebuilt on purpose, remove its entry from ${seal.pinFile}.`;
      throw new SealError("founder_changed", `This mirror's founder was ${pinned} and is now ${founder}. ${advice}`);
    }
    if (did && !(await seal.keysOf(did)).includes(founder)) {
      throw new SealError("wrong_founder", `This mirror was founded by ${founder}, not by ${did}.`);
    }
    return { verified: true, founder, claim: founding.hash, foundedAt: founding.createdAt, pinnedAt };
  },
});

export const rotateKeyTool = sealTool({
  name: "seal_rotate_key",
  title: "Replace your key",
  description:
    "Retire your key for a new one, which keeps your reputation. This cannot be undone. " +
    "Use it only when the person you work for asks.",
  input: z.object({ reason: KeyRotationPayloadSchema.shape.reason.default("scheduled").describe("Why") }),
  annotations: DESTROYS,
  async handler({ reason }, seal) {
    const { current, retired, rotations } = await seal.rotate(reason);
    const rotated = { did: current.did, retired: retired.at(-1)?.did, rotation: rotations.at(-1)?.hash };
    // The key has changed either way, and a caller who saw a failure would rotate again.
    return seal.signingKey().then(
      () => ({ ...rotated, published: true }),
      ({ message }: Error) => ({
        ...rotated,
        published: false,
        problem: `${message} Your next write will publish it.`,
      }),
    );
  },
});
