import { join } from "node:path";
import { issueToken } from "../../src/hub/accounts/credentials.ts";
import { createAccount } from "../../src/hub/accounts/directory.ts";
import { withStore } from "../../src/hub/operator.ts";
import { createRoom } from "../../src/hub/rooms/join-room.ts";
import { createMachine, watch } from "../../test/harness/machine.ts";

export async function bareServer() {
  const running = watch(createMachine().spawn(process.execPath, [join(import.meta.dirname, "bare-server.js")]));
  return { port: Number(await running.firstLine()) };
}

/** The built `canon hub` on SQLite, with this many people in one room. `prepare` can add to it before it starts. */
export async function crowdedHub(size, prepare = async (_write, _people) => {}) {
  const machine = createMachine();
  const seeded = await withStore({ home: machine.canonHome }, (store) =>
    store.write(async (write) => {
      const [people, tokens] = [[], []];
      for (let n = 0; n < size; n++) {
        people.push(await createAccount(write, { kind: "person", handle: `person-${n}`, name: `Person ${n}` }));
        tokens.push((await issueToken(write, people[n], "A benchmark")).token);
      }
      await prepare(write, people);
      return { tokens, roomId: await createRoom(write, { creator: people[0], others: people }) };
    }),
  );
  const { url } = (await machine.serve(["hub", "--port", "0", "--no-rate-limits"])).ready;
  return { ...seeded, url, port: Number(new URL(url).port) };
}
