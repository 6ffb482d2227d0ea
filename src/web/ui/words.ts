export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function fileSize(bytes: number): string {
  if (bytes < 1024) return counted(bytes, "byte");
  return bytes < 1024 ** 2 ? `${Math.round(bytes / 1024)} KB` : `${Number((bytes / 1024 ** 2).toFixed(1))} MB`;
}

/** Spells out characters that draw nothing or reorder their neighbours, so that what is read is what would run. */
export function revealed(text: string): string {
  return text.replace(/(?![\n\t]|\r\n|\r$)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) => {
    return `‹U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}›`;
  });
}

/** An excerpt without the commonest Markdown marks. */
export function unmarked(excerpt: string): string {
  return excerpt.replace(/```\w*|`|\*\*|(^| )#{1,6}(?= )/g, "");
}
