import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { api } from "../../src/client/index.ts";
import { removeAccount } from "../../src/hub/team/remove-account.ts";
import { dialects } from "../harness/databases.ts";
import { actor, deferred, registerAgent, testHub } from "../harness/hub.ts";
import { as, begin, send, statusOf } from "./raw.ts";
import { sample } from "./sample.ts";

const COMMIT = sample(z.toJSONSchema(api.commit.body));

describe.each(dialects)("on %s", (dialect) => {
  async function team() {
    const server = await testHub(dialect);
    const [admin, member, third] = [
      await server.person("admin"),
      await server.person("member"),
      await server.person("third"),
    ];
    const join = (code, handle) => send(server.url, "POST", "join", { body: { code, handle } });
    const setRole = (by, { handle }, role) => by.call(api.setRole, { params: { handle }, body: { role } });
    const audited = async (who) => (await who.call(api.listAudit)).items.map(({ summary }) => summary);
    return { server, admin, member, third, join, setRole, audited };
  }

  test("an invitation admits one person in its role, survives a taken handle, and can be withdrawn", async () => {
    const { server, admin, join } = await team();
    const invite = (role) => admin.call(api.invite, { body: { role } });
    const [first, withdrawn] = [await invite("admin"), await invite("member")];
    expect((await send(server.url, "POST", "sign-in", { body: first })).status).toBe(401);
    expect((await join(first.code, "@Member")).code).toBe("handle_taken");
    expect((await join(first.code, "@New.Hire")).json.me).toMatchObject({ handle: "new.hire", role: "admin" });
    await admin.call(api.revokeInvitation, { params: withdrawn });
    for (const { code } of [first, withdrawn]) expect((await join(code, "other")).status).toBe(401);
    expect((await admin.call(api.listInvitations)).items).toEqual([]);
  });

  test("a token or an invitation that is asked for again takes the place of the asker's first", async () => {
    const { server, admin, member, join, setRole } = await team();
    await setRole(admin, member, "admin");
    const body = { label: "Again", clientId: "once" };
    const thrice = async (route) => {
      const made = [];
      for (const who of [admin, member, admin]) made.push(await who.call(route, { body }));
      return made;
    };
    const statuses = [];
    for (const { token } of await thrice(api.createToken)) statuses.push(await statusOf(actor(server.url, token)));
    expect(statuses).toEqual([401, 200, 200]);
    const [lost, ...kept] = await thrice(api.invite);
    const { items } = await admin.call(api.listInvitations);
    expect(items.map(({ id }) => id).sort()).toEqual(kept.map(({ id }) => id).sort());
    expect((await join(lost.code, "late")).status).toBe(401);
  });

  test("a hub keeps an admin, and a former admin's links and powers are gone", async () => {
    const { admin, member, join, setRole } = await team();
    await expect(setRole(admin, admin, "member")).rejects.toMatchObject({ code: "last_admin" });
    await expect(admin.call(api.removePerson, { params: admin })).rejects.toMatchObject({ code: "last_admin" });
    await setRole(admin, member, "admin");
    const { code } = await member.call(api.invite, { body: { role: "admin" } });
    await setRole(admin, member, "member");
    expect([(await join(code, "friend")).status, await statusOf(setRole(member, member, "admin"))]).toEqual([401, 403]);
  });

  test("only its owner and the starters they name bring an agent and people together; an admin cannot", async () => {
    const { admin, member, third, audited } = await team();
    const agent = await registerAgent(member);
    const name = (people) => member.call(api.setStarters, { params: agent, body: { people } });
    expect(await statusOf(admin.createRoom([agent]))).toBe(403);
    await name(["admin"]);
    const room = await admin.createRoom([agent]);
    await name([]);
    const add = (where, { handle }) => statusOf(admin.call(api.addMember, { params: where, body: { handle } }));
    expect([await add(room, third), await add(await admin.createRoom([]), agent)]).toEqual([403, 403]);
    expect(await audited(member)).toEqual(
      expect.arrayContaining([
        expect.stringMatching(/^Started the room of .*@claude/),
        "Let @admin start rooms with @claude",
      ]),
    );
  });

  test("revoking a token ends its stream on another process, and leaves the person's others", async () => {
    const { server, member } = await team();
    const elsewhere = await (dialect === "postgres" ? await server.again({ port: 0 }) : server).person("member");
    const [doomed, kept] = [await elsewhere.listen(), await member.listen()];
    const { items } = await elsewhere.call(api.listCredentials);
    await member.call(api.revokeCredential, { params: items.find(({ current }) => current) });
    expect((await doomed.refused).status).toBe(401);
    await member.createRoom([]);
    await kept.next("room.joined");
  });

  test("removing a person ends their streams, links and agents, keeps their words, and is audited", async () => {
    const { server, admin, member, third, join, audited } = await team();
    const agent = await registerAgent(member);
    const room = await member.createRoom([admin, agent]);
    await member.say(room, "Goodbye");
    const link = await admin.call(api.createSignInLink, { params: member });
    const streams = [await member.listen(), await agent.listen()];
    await admin.call(api.removePerson, { params: member });

    for (const { refused } of streams) expect((await refused).status).toBe(401);
    expect((await send(server.url, "POST", "sign-in", { body: link })).status).toBe(401);
    expect((await join((await admin.call(api.invite, { body: {} })).code, "member")).code).toBe("handle_taken");
    expect(await admin.messages(room)).toMatchObject([
      { text: "Goodbye", author: { handle: "member" } },
      { text: "Was removed from this hub.", author: { handle: "claude" } },
      { text: "Was removed from this hub.", author: { handle: "member" } },
    ]);
    expect((await admin.call(api.getRoom, { params: room })).members).toHaveLength(1);
    expect(await audited(admin)).toEqual(
      expect.arrayContaining(["Removed @member", "Allowed: Register the agent @claude"]),
    );
    expect(await audited(third)).toEqual(["Made an API token for @third", "Added @third as member"]);
  });

  test("someone removed from a room hears no more of it, live or replayed", async () => {
    const { admin, member, third } = await team();
    const room = await admin.createRoom([member, third]);
    const stream = await member.listen();
    const remove = (by) => by.call(api.removeMember, { params: { id: room.id, handle: "member" } });
    expect(await statusOf(remove(third))).toBe(403);
    await remove(admin);
    await admin.say(room, "Behind their back");
    await admin.say(await admin.createRoom([member]), "To their face");
    await stream.next("message.created");
    for (const { of } of [stream, await member.listen("0")])
      expect(of("message.created")).toMatchObject([{ text: "To their face" }]);
  });

  test("a request begun before its right was taken away, and finished after, is refused", async () => {
    const { server, admin, member, third, setRole } = await team();
    const room = await admin.createRoom([member]);
    const agent = await registerAgent(third);
    const agentRoom = await third.createRoom([agent]);
    await setRole(admin, member, "admin");
    const spend = vi.fn();
    server.hub.rateLimits = { spend };
    const slow = [
      [member, "POST", `rooms/${room.id}/members`, { handle: "member" }],
      [member, "PATCH", "people/member", { role: "admin" }],
      [third, "POST", "credentials", { label: "A way back in" }],
      [third, "POST", `rooms/${agentRoom.id}/agents/claude/commits`, COMMIT],
    ].map(([who, method, path, body]) => ({ body, ...begin(server.url, method, path, as(who)) }));
    for (const { sending } of slow) sending.write(" ");
    await expect.poll(() => spend.mock.calls.filter(([{ name }]) => name === "requests").length).toBe(slow.length);

    await admin.call(api.removeMember, { params: { id: room.id, handle: "member" } });
    await setRole(admin, member, "member");
    await admin.call(api.removePerson, { params: third });
    const replies = await Promise.all(slow.map(({ finish, body }) => finish(body)));
    expect(replies.map(({ status }) => status)).toEqual([404, 403, 401, 401]);
  });

  test("a write that was waiting behind its caller's removal is refused", async () => {
    const { server, member } = await team();
    const queued = deferred();
    const removal = server.hub.write(async (write) => removeAccount(write, await queued.promise));
    const write = vi.spyOn(server.hub, "write");
    const minting = statusOf(member.call(api.createToken, { body: { label: "A way back in" } }));
    await expect.poll(() => write.mock.calls.length).toBeGreaterThan(0);
    queued.resolve(member.id);
    await removal;
    expect(await minting).toBe(401);
  });

  test("a phone number belongs to one profile, however it is typed", async () => {
    const { admin, member } = await team();
    const setPhone = (who, phone) => who.call(api.updateProfile, { body: { phone } });
    expect((await setPhone(admin, "+1 (555) 123-4567")).phone).toBe("+15551234567");
    await expect(setPhone(member, "001.555.123.4567")).rejects.toMatchObject({ code: "phone_taken" });
    await expect(setPhone(member, "555 1234")).rejects.toThrow("country code");
  });
});
