const pending = [];

/** Undoes something when the test ends or, if it was set up for a whole file or benchmark, when that does. */
export function cleanUp(undo) {
  pending.push(undo);
}

/** Returns a function that undoes, last first, everything set up since this call. */
export function cleanUpScope() {
  const start = pending.length;
  return async () => {
    for (const undo of pending.splice(start).reverse()) await undo();
  };
}
