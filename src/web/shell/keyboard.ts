/** Safari lays its keyboard over the page without resizing it, so the app's frame follows the part that is visible. */
export function stayAboveKeyboard(): void {
  const { style } = document.documentElement;
  function fit(): void {
    const covered = visualViewport?.scale === 1 && visualViewport.height < innerHeight - 1 ? visualViewport : undefined;
    style.setProperty("--visible-top", covered ? `${covered.offsetTop}px` : "0px");
    style.setProperty("--visible-height", covered ? `${covered.height}px` : "100%");
  }
  visualViewport?.addEventListener("resize", fit);
  visualViewport?.addEventListener("scroll", fit);
  fit();
}
