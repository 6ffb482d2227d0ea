/** Undoes what has been started, last first. */
export class Teardown {
  readonly #steps: (() => Promise<unknown>)[] = [];

  /** Runs a start of several parts. If it fails half way, the parts that did start are stopped. */
  static async around<T>(start: (teardown: Teardown) => Promise<T>): Promise<T> {
    const teardown = new Teardown();
    try {
      return await start(teardown);
    } catch (error) {
      await teardown.close();
      throw error;
    }
  }

  add(step: () => Promise<unknown>): void {
    this.#steps.push(step);
  }

  keep<Part extends { close(): Promise<unknown> }>(part: Part): Part {
    this.add(() => part.close());
    return part;
  }

  readonly close = async (): Promise<void> => {
    for (const step of this.#steps.splice(0).reverse()) await step();
  };
}
