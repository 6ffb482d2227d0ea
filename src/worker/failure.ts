/**
 * Why a task ended early. The message goes to the hub, so it is made of our own words and holds no output.
 * The cause stays in the log on this machine.
 */
export class TaskFailure extends Error {
  override name = "TaskFailure";
}

export class TaskCancelled extends TaskFailure {
  override name = "TaskCancelled";
}

/** A `catch` handler that puts our own words in front of another program's. */
export function failAs(message: string): (cause: unknown) => never {
  return (cause) => {
    throw cause instanceof TaskFailure ? cause : new TaskFailure(message, { cause });
  };
}
