import { statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { api } from "../../src/client/index.ts";
import { dialects } from "../harness/databases.ts";
import { actor } from "../harness/hub.ts";
import { createMachine } from "../harness/machine.ts";
import { scratchDirectory } from "../harness/scratch.ts";
import { statusOf } from "../hub/raw.ts";
import { hubMachine, moveIn } from "./lived-in-hub.ts";

describe.each(dialects)("a hub on %s", (dialect) => {
  const other = dialects.find((each) => each !== dialect) ?? dialect;

  test(`is backed up while it is written to, and comes back whole on another machine, on ${other}`, async () => {
    const [here, there, folder] = [
      await hubMachine(dialect),
      await hubMachine(other),
      join(scratchDirectory(), "backup"),
    ];
    const server = await here.start();
    const { owner, room, notes, card, task, whatIsThere } = await moveIn(server);
    const schedule = { kind: "cron", cron: "0 0 29 2 *", timeZone: "UTC" };
    const wakeups = { params: { id: room.id, handle: "claude" }, body: { clientId: "1", prompt: "Look", schedule } };
    const { nextAt } = await owner.call(api.setWakeup, wakeups);
    await server.hub.write(({ db }) => db.updateTable("wakeups").set({ planned_from: "2000-01-01" }).execute());
    const [before, link] = [await whatIsThere(owner), await owner.call(api.createPairing)];
    let result;
    void createMachine(here.env)
      .canon(["hub", "backup", folder])
      .then((ended) => (result = ended));
    while (!result) await owner.say(notes, "Meanwhile", { attachmentIds: [(await owner.upload(notes, "a", "b")).id] });
    expect(result).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("Backed up") });
    expect(statSync(folder).mode & 0o777).toBe(0o700);

    expect(await there.hub("restore", folder)).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining("every device, token and person that it had then works again"),
    });
    const back = await actor((await there.start()).url, owner.token);
    expect(await whatIsThere(back)).toEqual(before);
    const { lastSeq } = await back.call(api.getRoom, { params: notes });
    const query = { after: lastSeq - 1 };
    const [{ attachments }] = (await back.call(api.listMessages, { params: notes, query })).items;
    const params = { id: notes.id, attachmentId: attachments[0].id };
    expect(await statusOf(back.call(api.download, { params }))).toBe(200);
    expect((await back.say(notes, "Afterwards")).seq).toBe(lastSeq + 1);

    const notices = (await back.messages(room)).filter(({ kind }) => kind === "notice");
    expect(notices.map(({ replyTo }) => replyTo.excerpt).sort()).toEqual(["Queued", "Running"]);
    expect((await back.call(api.getRoom, { params: room })).agents).toMatchObject([{ turn: null, queued: 0 }]);
    expect((await back.call(api.listWakeups, { params: wakeups.params })).items).toMatchObject([
      { nextAt, lastFiredAt: null },
    ]);
    expect((await back.call(api.getCard, { params: card })).state).toBe("cancelled");
    expect((await back.call(api.getTask, { params: task })).state).toBe("failed");
    expect(await statusOf(back.call(api.signIn, { body: { code: link.code } }))).toBe(401);
  });
});
