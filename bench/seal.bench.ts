import type { Figure } from "./figures.ts";
import { readCranfield } from "./seal-cranfield.ts";
import { measureQuality } from "./seal-quality.ts";
import { measureScale } from "./seal-scale.ts";

export async function measure(): Promise<Figure[]> {
  const referenceData = process.env.CANON_REFERENCE_DATA;
  if (!referenceData) {
    console.log("  Skipped: CANON_REFERENCE_DATA must name a folder that holds seal/cranfield.");
    return [];
  }
  const collection = readCranfield(referenceData);
  return [...(await measureQuality(collection)), ...(await measureScale(collection))];
}
