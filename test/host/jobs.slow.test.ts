import { existsSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { api } from "../../src/client/index.ts";
import { testAgent } from "../harness/agent.ts";
import { deferred } from "../harness/hub.ts";
import { call, pause, say } from "../harness/model.ts";
import { writeFiles } from "../harness/project.ts";

let t;
beforeAll(async () => {
  t = await testAgent({ flags: ["--idle-timeout", "0.1s"] });
});

const jobs = async (room) => (await t.owner.call(api.listJobs, { params: t.params(room) })).items;
const ofJob = (room, { id }) => ({ params: { ...t.params(room), jobId: id } });

/** In a new room, a turn starts this command in the background and ends. `later` is what the model says after that. */
async function start(command, { members = [], later = say("Started.") } = {}) {
  const room = await t.owner.createRoom([t.agent, ...members]);
  const reply = (request) => (request.raw.includes("<task-notification>") ? later : say("Started."));
  t.model.on(
    "serve",
    call("Bash", { command, description: "The server", run_in_background: true }),
    reply,
    say("Reported."),
  );
  const message = await t.send("serve", { in: room });
  await t.owner.answer(await t.nextCard(), "allow");
  await t.replyTo(message);
  return room;
}

test("a shell outlives its turn and the idle timeout, shows its output to the owner alone, and can be stopped", async () => {
  const teammate = await t.hub.person("theo");
  const room = await start("echo listening | tee log; sleep 600", { members: [teammate] });
  const [job] = await jobs(room);
  expect(job).toMatchObject({ kind: "command", label: "The server", state: "running" });
  await expect.poll(async () => (await t.owner.call(api.getJob, ofJob(room, job))).output).toContain("listening");
  await expect(teammate.call(api.getJob, ofJob(room, job))).rejects.toMatchObject({ passing: false });
  await t.ask("hello", { as: teammate, in: room });
  expect(await jobs(room)).toMatchObject([{ state: "running" }]);
  await t.owner.call(api.stopJob, ofJob(room, job));
  await expect.poll(() => jobs(room)).toMatchObject([{ state: "stopped" }]);
});

test("when a job ends the agent reports in a turn of the owner's, whose calls pass the gate", async () => {
  const later = call("Bash", { command: "touch reported" });
  const room = await start("touch began; until [ -e finish ]; do sleep 0.05; done", { later });
  writeFiles(t.project, { finish: "" });
  const card = await t.nextCard();
  expect(card).toMatchObject({ turnId: expect.any(String), details: { preview: { command: "touch reported" } } });
  await t.owner.answer(card, "deny");
  const report = await t.events.next("message.created", ({ turnId }) => turnId === card.turnId);
  expect(report).toMatchObject({ roomId: room.id, kind: "turn_complete", replyTo: { author: { id: t.owner.id } } });
  expect(existsSync(join(t.project, "reported"))).toBe(false);
  await t.ask("thanks", { in: room });
  expect(t.model.requests.at(-1).prompt).not.toContain("<unfinished_turn>");
});

test("a subagent in the background asks the owner after its turn has ended, even during a teammate's turn", async () => {
  const teammate = await t.hub.person("tess");
  const room = await t.owner.createRoom([t.agent, teammate]);
  const [delegate, asked, hold] = [deferred(), deferred(), deferred()];
  t.model.on("hand off", call("Agent", { description: "Tidy", prompt: "delegated", run_in_background: true }));
  t.model.on("delegated", [pause(delegate.promise), call("Bash", { command: "touch tidied" })]);
  t.model.on("meanwhile", () => {
    asked.resolve();
    return [pause(hold.promise), say("Hello.")];
  });
  await t.ask("hand off", { in: room });
  const theirs = await t.send("meanwhile", { as: teammate, in: room });
  await asked.promise;
  delegate.resolve();
  const card = await t.nextCard();
  expect(card).toMatchObject({ turnId: null, starter: null, answerer: { id: t.owner.id } });
  hold.resolve();
  await t.replyTo(theirs);
  await t.owner.answer(card, "allow");
  await t.events.next("message.created", ({ roomId, wakeup }) => roomId === room.id && wakeup?.job);
  expect(existsSync(join(t.project, "tidied"))).toBe(true);
});

test("the room is told when a restart has ended its jobs, and the next turn is answered", async () => {
  const room = await start("touch up; sleep 600");
  await t.events.next("agent.updated", ({ roomId, status }) => roomId === room.id && status.jobs === 1);
  await t.host.stop("SIGKILL");
  await t.startHost();
  const notice = await t.events.next("message.created", ({ roomId, kind }) => roomId === room.id && kind === "notice");
  expect(notice.text).toBe("A background job was stopped, since the host restarted.");
  expect((await t.ask("hello", { in: room })).text).toBe("Done.");
});
