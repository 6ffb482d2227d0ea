import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, test } from "vitest";
import { api } from "../../src/client/index.ts";
import { cleanUp } from "../harness/clean-up.ts";
import { actor } from "../harness/hub.ts";
import { inProcessMachine } from "../harness/in-process.ts";
import { canonScript, createMachine, watch } from "../harness/machine.ts";
import { call, testModel } from "../harness/model.ts";
import { descendantsOf, isRunning } from "../harness/processes.ts";
import { optionalProgram } from "../harness/programs.ts";
import { gitProject } from "../harness/project.ts";

async function ownerOf(machine, { url, owner }, env) {
  return actor(url, (await machine.canon(["hub", "token", owner], { env })).stdout);
}

test("a second start finds everything as it was, and Ctrl-C leaves no process behind", async () => {
  const model = await testModel();
  const machine = inProcessMachine(model.env);
  const project = gitProject(join(machine.home, "my project"));
  const first = await machine.serve(["up", "--port", "0", "--cwd", project, "--owner", "Olivia"]);
  const { roomId, url, signInUrl } = first.ready;
  expect(first.ready).toMatchObject({ owner: "olivia", agent: "claude" });
  expect(signInUrl.replace(/#.+/, "#code")).toMatch(new RegExp(`^${url}/[\\w-]*#code$`));
  const owner = await ownerOf(machine, first.ready);
  const events = await owner.listen();
  model.on("linger", call("Bash", { command: "nohup sleep 600 >/dev/null 2>&1 & echo $! > lingering; sleep 600" }));
  await owner.say(roomId, "linger");
  await owner.answer(await events.next("card.updated"), "allow");
  await expect.poll(() => existsSync(join(project, "lingering"))).toBe(true);
  const started = descendantsOf(first.pid);
  expect(started.length).toBeGreaterThan(2);
  expect((await first.stop("SIGINT")).exitCode).toBe(0);
  expect(started.filter(isRunning)).toEqual([]);

  const second = await machine.serve(["up", "--port", "0"]);
  expect(second.ready).toMatchObject({ owner: "olivia", agent: "claude", roomId });
  const again = await actor(second.ready.url, owner.token);
  expect(await again.messages(roomId)).toMatchObject([
    { text: "linger" },
    { kind: "notice", text: expect.stringContaining("host was stopped") },
  ]);
  const session = await again.call(api.getSession, { params: { id: roomId, handle: "claude" } });
  expect(session.private.descriptor).toMatchObject({
    projects: [{ path: project }],
    defaults: { executionMode: "locked" },
  });
});

test("the hub outlives its agent, and starts again without one", async () => {
  const machine = inProcessMachine();
  const args = ["up", "--port", "0", "--cwd", gitProject(join(machine.home, "project"))];
  const first = await machine.serve(args);
  const owner = await ownerOf(machine, first.ready);
  await owner.call(api.removeAgent, { params: { handle: "claude" } });
  await expect.poll(first.output).toMatch(/@claude was removed.*hub runs on.*--agent/s);
  expect((await owner.call(api.listRooms)).items).toHaveLength(1);
  expect((await first.stop("SIGINT")).exitCode).toBe(0);

  const second = await machine.serve(args);
  expect(second.ready).toMatchObject({ owner: owner.handle, agent: null, roomId: null });
  expect((await (await actor(second.ready.url, owner.token)).call(api.listAgents)).items).toEqual([]);
});

test("with no terminal and no credentials it starts where it was called, prints no link, and its hints work", async () => {
  const machine = inProcessMachine();
  const cwd = gitProject(join(machine.home, "here"));
  const up = machine.launch(["up", "--port", "0"], { cwd });
  await expect.poll(up.output).toContain("--demo");
  expect(up.output()).toContain(`works in ${cwd}`);
  expect(up.output()).toMatch(/auth login.*ANTHROPIC_API_KEY/s);
  expect(up.output()).not.toContain("canon_lnk");
  const hint = /run: (.* hub link .*)/.exec(up.output())[1];
  expect((await machine.spawn("sh", ["-c", hint])).stdout).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/.*#.+/);
});

test("a port in use and a project that does not exist are named", async () => {
  const machine = createMachine();
  const taken = createServer().listen(0, "127.0.0.1");
  await once(taken, "listening");
  cleanUp(() => taken.close());
  const port = String(taken.address().port);
  expect(await machine.canon(["up", "--port", port])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(`Port ${port} is in use`),
  });
  expect(await machine.canon(["up", "--port", "0", "--cwd", "nowhere"])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("nowhere does not exist"),
  });
});

test("the demo asks a question, waits for an approval and makes a real edit, all in its own folder", async () => {
  const machine = inProcessMachine({
    ANTHROPIC_API_KEY: "the person's own",
    ANTHROPIC_BASE_URL: "http://unused.invalid",
  });
  const { ready } = await machine.serve(["up", "--demo", "--port", "0"]);
  const folder = join(machine.canonHome, "demo");
  const you = await ownerOf(machine, ready, { CANON_HOME: join(folder, "canon") });
  const events = await you.listen();
  const answered = async () => (await events.next("message.created", ({ turnId }) => turnId)).text;
  const opened = () => events.next("card.updated", ({ state }) => state === "open");
  const suggestion = (await you.client.identify()).demo.suggestions.find((each) => each.includes("rounding"));
  await you.say(ready.roomId, "What is the weather?");
  expect(await answered()).toMatch(new RegExp(`scripted.*${suggestion}`, "s"));

  await you.say(ready.roomId, suggestion);
  const question = await opened();
  await you.answer(question, { answers: { [question.details.questions[0].question]: "Down" } });
  await you.answer(await opened(), "allow");
  expect(await answered()).toContain("Fixed");
  expect(readFileSync(join(folder, "corner-shop/src/cart.js"), "utf8")).toContain("Math.floor(");
  expect(events.of("turn.delta").length).toBeGreaterThan(1);
  expect(existsSync(join(machine.canonHome, "hub"))).toBe(false);
});

test.skipIf(!optionalProgram("python3"))(
  "on a terminal it asks once for the project, prints the link, and offers the demo in one key",
  async () => {
    const machine = inProcessMachine({ TERM: "xterm" });
    const project = gitProject(join(machine.home, "my project"));
    const inTerminal =
      "import os, pty, sys; os.environ.update(COLUMNS='200'); sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";
    const child = machine.spawn("python3", [
      "-c",
      inTerminal,
      process.execPath,
      canonScript,
      "up",
      "--port",
      "0",
      "--public-url",
      "https://canon.example.com",
    ]);
    const up = watch(child);
    await expect.poll(() => up.output().replace(/\s/g, "")).toContain("Whichproject");
    child.stdin.write("'~/my project'\r");
    await expect.poll(up.output).toContain("press d");
    expect(up.output()).toContain(`works in ${project}`);
    expect(up.output()).toMatch(/▄▄▄.*https:\/\/canon\.example\.com\/.*#/s);
    child.stdin.write("d");
    await expect.poll(up.output).toContain("Its model is scripted");
    child.stdin.write("\x03");
    expect((await up.exited()).exitCode).toBe(0);
    expect(JSON.parse(readFileSync(join(machine.canonHome, "up.json"), "utf8")).cwd).toBe(project);
  },
);
