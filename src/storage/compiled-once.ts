import type { Compilable, CompiledQuery, Kysely } from "kysely";

type Values = Record<string, string | number | null>;

class Slot {
  readonly name: string;

  constructor(name: string) {
    this.name = name;
  }
}

/**
 * For the few queries that every request runs, where building the SQL costs more than running it.
 * `build` runs once for each dialect, on placeholders: it may pass the values on, but must not look at them.
 */
export function compiledOnce<Schema, Given extends Values, Row>(
  build: (db: Kysely<Schema>, given: Given) => Compilable<Row>,
): (db: Kysely<Schema>, given: Given) => Promise<Row[]> {
  const byDialect = new Map<unknown, CompiledQuery<Row>>();
  return async (db, given) => {
    const dialect = db.getExecutor().adapter.constructor;
    let compiled = byDialect.get(dialect);
    if (!compiled) {
      const slots = Object.fromEntries(Object.keys(given).map((name) => [name, new Slot(name)]));
      compiled = build(db, slots as unknown as Given).compile();
      byDialect.set(dialect, compiled);
    }
    const parameters = compiled.parameters.map((each) => (each instanceof Slot ? given[each.name] : each));
    return (await db.executeQuery<Row>({ ...compiled, parameters })).rows;
  };
}
