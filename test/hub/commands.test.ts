import { sql } from "kysely";
import { describe, expect, test } from "vitest";
import { dialects } from "../harness/databases.ts";
import { testHub } from "../harness/hub.ts";
import { inProcessMachine } from "../harness/in-process.ts";

describe.each(dialects)("on %s", (dialect) => {
  test("a database from a newer Canon is refused, and not even a pending migration runs", async () => {
    const { hub } = await testHub(dialect);
    await hub.write(async ({ db }) => {
      await sql`update hub_schema_versions set version = 99 where part = 'cards'`.execute(db);
      await sql`delete from hub_schema_versions where part = 'events'`.execute(db);
    });
    const versions = () => hub.db.selectFrom("hub_schema_versions").selectAll().orderBy("part").execute();
    const before = await versions();
    const refusal = await inProcessMachine().canon(["hub", "--port", "0", "--database-url", hub.databaseUrl]);
    expect(refusal).toMatchObject({
      exitCode: 1,
      stdout: "",
      stderr: expect.stringContaining("written by a newer Canon"),
    });
    expect(await versions()).toEqual(before);
  });
});

test("mistakes are named, with the next step", async () => {
  const server = await testHub();
  await Promise.all([server.person("admin"), server.person("owner")]);
  const { port } = new URL(server.url);
  const register = ["register", "--hub", server.url, "--name"];
  const mistakes = [
    [["hub", "--port", port], 1, `Port ${port} is in use. Stop the other hub, or pass --port.`],
    [["hub", "token", "no spaces"], 2, "letters, digits"],
    [[...register, "Claude"], 1, "--owner HANDLE or --phone"],
    [[...register, "Admin", "--owner", "owner"], 1, "@admin is taken"],
  ];
  for (const [args, exitCode, words] of mistakes) {
    expect(await inProcessMachine().canon(args)).toMatchObject({
      exitCode,
      stdout: "",
      stderr: expect.stringContaining(words),
    });
  }
});
