import pg from "pg";

/** SQL for an advisory lock's key. Locks span a database, and hubs in different schemas must not share one. */
export function lockKey(name: string): string {
  return `hashtextextended(${pg.escapeLiteral(`canon ${name} in `)} || coalesce(current_schema(), ''), 0)`;
}

/** Every running process holds it shared. Whatever replaces the tables holds it alone. */
export const IN_USE_LOCK: string = lockKey("in use");
