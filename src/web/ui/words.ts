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

/** An excerpt without the commonest Markdown marks. A person's has none: they are what was typed. */
export function unmarked(excerpt: string, author: { kind: string } | undefined): string {
  return excerpt.replace(author?.kind === "person" ? /```\w*|`/g : /```\w*|`|\*\*|(^| )#{1,6}(?= )/g, "");
}

const FIELD_PATH = /(?<=^|\. )[a-z][a-zA-Z]*(?:\.\w+)*(?=: | is empty| is longer| must | holds )/g;

/** An error's message. The hub names a field that it refuses by its path in the request, which a person never saw. */
export function inPlainWords({ message, code }: { message: string; code?: string }): string {
  if (code !== "invalid_request") return message;
  return message.replace(FIELD_PATH, (path) => {
    const items = [...path.matchAll(/(\w+?)s?\.(\d+)/g)].map(([, name, index]) => `${name} ${Number(index) + 1}`);
    const last = /[a-z]\w*$/i.exec(path)?.[0];
    const words = [...items, ...(last ? [`the ${last}`] : [])].reverse().join(" of ");
    return words
      .replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`)
      .replace(/^./, (first) => first.toUpperCase());
  });
}
