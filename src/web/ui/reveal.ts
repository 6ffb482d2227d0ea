/** A `ref` for something that a tap has just opened, which may be out of sight. */
export function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "nearest" });
}
