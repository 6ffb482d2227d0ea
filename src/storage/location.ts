export type Location = { dialect: "postgres"; url: string } | { dialect: "sqlite"; path: string };

/** Reads `postgres://…`, `sqlite:PATH` or a plain path. */
export function locate(url: string): Location {
  if (/^postgres(ql)?:\/\//.test(url)) return { dialect: "postgres", url };
  const path = url.replace(/^(sqlite|file):(\/\/)?/, "");
  if (/^\w+:\/\//.test(path)) throw new Error("The database URL must start with postgres:// or name a SQLite file.");
  return { dialect: "sqlite", path };
}

/** Names a database in a message, without its password. */
export function describeDatabase(url: string): string {
  const location = locate(url);
  return location.dialect === "sqlite" ? location.path : url.replace(/\/\/.*@/, "//").replace(/\?.*/, "");
}
