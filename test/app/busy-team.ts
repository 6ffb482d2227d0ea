import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createPatch } from "diff";
import { api, startHeartbeat } from "../../src/client/index.ts";
import { cleanUp } from "../harness/clean-up.ts";
import { manualHost, registerAgent, testHub } from "../harness/hub.ts";
import { checkout } from "../harness/machine.ts";

export const PNG = readFileSync(join(checkout, "src/web/public/icon-192.png"));

const BEFORE = "export function retryDelay(attempt: number): number {\n  return 1000;\n}\n";
const AFTER = BEFORE.replace(
  "return 1000;",
  "const ceiling = Math.min(30_000, 250 * 2 ** attempt);\n  return Math.random() * ceiling;",
);
export const PATCH = createPatch("src/payments/retry.ts", BEFORE, AFTER);

const ANSWER = `The webhook retries **every second, with no jitter**, so each outage ends in a stampede.

1. \`retryDelay\` ignores its argument
2. Nothing caps the attempts

\`\`\`ts
${BEFORE}\`\`\`

| Attempt | Now | With backoff |
|---|---|---|
| 1 | 1 s | up to 0.5 s |
| 6 | 1 s | up to 16 s |`;

const DESCRIPTOR = {
  runtimeVersion: "2.1.0",
  projects: [
    { id: "shop", name: "shop", path: "/srv/shop" },
    { id: "docs", name: "docs", path: "/srv/docs" },
  ],
  models: [
    { id: "large", name: "Large", description: "For hard problems", thinkingLevels: ["low", "high"] },
    { id: "small", name: "Small", description: "For quick answers", thinkingLevels: [] },
  ],
  permissionModes: ["default", "acceptEdits", "plan"],
  executionModes: ["worktree", "locked"],
  commands: [
    { name: "plan", description: "Plan first, and ask before starting", argumentHint: "<request>" },
    { name: "compact", description: "Summarise the session to free its context", argumentHint: "" },
  ],
  defaults: {
    projectId: "shop",
    executionMode: "worktree",
    model: "large",
    thinkingLevel: null,
    permissionMode: "default",
  },
};

/** A hub with its admin `olivia`, and her agent in a room with her. The test speaks for the agent's host. */
export async function agentByHand(hubOptions) {
  const hub = await testHub("sqlite", hubOptions);
  const olivia = await hub.person("olivia");
  const agent = await registerAgent(olivia);
  const host = await manualHost(agent);
  const { stop: sleep } = startHeartbeat({ everyMs: 3_000, beat: () => host.renew({ starting: false }), onLost() {} });
  cleanUp(sleep);
  await host.call(api.publishDescriptor, { body: DESCRIPTOR });
  const room = await olivia.createRoom([agent]);
  const turnFor = async (text, where = room, who = olivia) => {
    await who.say(where, text);
    return host.startTurn(where);
  };
  return { hub, olivia, agent, host, room, turnFor, sleep };
}

/** Something of everything, for looking at screens. */
export async function busyTeam(hubOptions) {
  const team = await agentByHand({ publicUrl: "https://canon.example.com", ...hubOptions });
  const { hub, olivia, agent, host, room, turnFor } = team;
  const tom = await hub.person("tom");
  await olivia.call(api.updateProfile, { body: { name: "Olivia Hart" } });
  await tom.call(api.updateProfile, { body: { name: "Tom Okafor" } });
  await olivia.call(api.invite, { body: {} });
  const fresh = await olivia.createRoom([agent], "Docs refresh");
  await tom.say(await tom.createRoom([olivia]), "Are we still shipping on Friday?");

  const group = await olivia.createRoom([agent, tom], "Release 2.4");
  const files = [await tom.upload(group, "icon.png", PNG), await tom.upload(group, "deploy.log", "ok\n".repeat(900))];
  const shared = await tom.say(group, "The new icon, and last night's log. @olivia can you look?", {
    attachmentIds: files.map(({ id }) => id),
  });
  await olivia.call(api.react, { params: { id: group.id, messageId: shared.id }, body: { emoji: "👍" } });
  await olivia.say(group, "Looks right to me.", { replyTo: shared.id });
  const stopped = await turnFor("@claude tidy the changelog", group, tom);
  await host.endTurn(stopped, "The turn was stopped.", { kind: "notice" });
  await host.openCard(await turnFor("@claude run the migration on staging", group, tom));

  const planning = await olivia.createRoom([agent], "Search rewrite");
  const planTurn = await turnFor("/plan move search to Postgres", planning);
  const plan = "## Plan\n\n1. Add a `tsvector` column\n2. Fill it in batches\n3. Switch reads behind a flag";
  await host.openCard(planTurn, { summary: "Review a plan", details: { kind: "plan", plan } });
  const options = [
    { label: "English", description: "Stems words" },
    { label: "Simple", description: "Exact words only" },
  ];
  const questions = [{ question: "Which dictionary should it use?", options }];
  await host.openCard(planTurn, { summary: "Answer a question", details: { kind: "question", questions } });

  const first = await turnFor("Why do payments spike after every outage?");
  await olivia.answer(await host.openCard(first), "allow");
  const tool = (name, label, state = "done") => ({ kind: "tool", tool: name, label, state });
  await host.endTurn(first, ANSWER, {
    trail: [
      { kind: "text", text: "I'll look at the retry code." },
      tool("Grep", "retryDelay"),
      tool("Read", "src/payments/retry.ts"),
    ],
  });
  const details = {
    directory: "/srv/shop",
    branch: "canon/payments",
    worktree: true,
    sessionId: "5f0c2a9e",
    observedModel: "large",
    observedPermissionMode: "default",
    sessionRules: ["Bash(npm test)"],
  };
  await host.call(api.reportSession, {
    params: { id: room.id },
    body: { context: { tokens: 68_000, maxTokens: 200_000 }, details },
  });
  const preview = { kind: "diff", path: "src/payments/retry.ts", patch: PATCH };
  await host.openCard(await turnFor("Add the backoff."), {
    summary: "Edit a file",
    details: {
      kind: "approval",
      tool: "Edit",
      directory: "/srv/shop",
      preview,
      sessionRules: ["Edit(/srv/shop/**)"],
      offersReads: false,
    },
  });
  await olivia.call(api.requestAccess, {
    body: { kind: "registration", name: "Frontend", owner: "olivia", machine: "build-box", tokenHash: "0".repeat(64) },
  });

  const requests = await agent.listen();
  async function answerDiffRequest() {
    const { requestId } = await requests.next("host.requested");
    const result = { branch: "canon/payments", patch: PATCH, truncated: false, unpushedCommits: 1, revision: "r1" };
    await host.call(api.respond, { params: { id: requestId }, body: { result } });
  }
  return { ...team, tom, group, fresh, planning, answerDiffRequest };
}
