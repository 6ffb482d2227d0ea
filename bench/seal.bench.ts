import type { Figure } from "./figures.ts";
import { readCranfield } from "./seal-cranfield.ts";
import { measureLessons } from "./seal-lessons.ts";
import { measureQuality } from "./seal-quality.ts";
import { measureScale } from "./seal-scale.ts";

export async function measure(): Promise<Figure[]> {
  const lessons = await measureLessons();
  const referenceData = process.env.CANON_REFERENCE_DATA;
  if (!referenceData) {
    console.log("  Skipped the rest: CANON_REFERENCE_DATA must name a folder that holds seal/cranfield.");
    return lessons;
  }
  const collection = readCranfield(referenceData);
  return [...lessons, ...(await measureQuality(collection)), ...(await measureScale(collection))];
}
