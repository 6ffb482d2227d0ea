/** The command was typed wrongly, as opposed to having failed. It exits with status 2. */
export class UsageError extends Error {
  override name = "UsageError";
}
