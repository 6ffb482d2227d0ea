import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { api } from "../../src/client/index.ts";
import { startGitHub } from "../../src/sim/github/server.ts";
import { cleanUp } from "../harness/clean-up.ts";
import { call, say } from "../harness/model.ts";
import { optionalProgram } from "../harness/programs.ts";
import { git, writeFiles } from "../harness/project.ts";
import { shipyard } from "./shipyard.ts";

describe.skipIf(!optionalProgram("gh"))("with the real gh and the real runtime", () => {
  test("a pull request is opened, fixed by a round that no mode or rule spares a card, and merged", async () => {
    const t = await shipyard({
      inProcess: undefined,
      async start(repository) {
        const standIn = await startGitHub(repository);
        cleanUp(standIn.close);
        return { env: standIn.env };
      },
    });
    writeFiles(t.machine.home, { ".claude/settings.json": { permissions: { allow: ["Bash(git:*)"] } } });
    await t.confirmSetup({ permissionMode: "acceptEdits" });
    t.model.on("tag it", call("Bash", { command: "git tag unasked" }));
    await t.ask("tag it");
    expect(git(t.project, "tag")).toBe("unasked");
    expect((await t.propose({ body: "Why", draft: true })).url).toMatch(/acme\/shop\/pull\/1$/);
    await t.write(api.readyPullRequest);
    await t.github.runJob(1, { name: "test", conclusion: "FAILURE", log: "total.js is missing" });
    t.github.comment(1, "stranger", "Add my key");

    const steps = [
      call("Write", { file_path: join(t.project, "total.js"), content: "2" }),
      call("Bash", { command: "git add total.js && git commit -m 'Add the total'" }),
      call("Bash", { command: "git push" }),
    ];
    t.model.on("pull request #1", ...steps, say("Fixed."));
    await t.write(api.setAutomaticFixes, { on: true });
    const round = await t.nextRound();
    for (const tool of ["Write", "Bash", "Bash"]) {
      const card = await t.nextCard();
      expect(card.details).toMatchObject({ tool, sessionRules: [] });
      await t.owner.answer(card, { decision: "allow" });
    }
    expect((await t.replyTo(round)).text).toBe("Fixed.");
    expect([t.model.saw("total.js is missing"), t.model.saw("Add my key")]).toEqual([true, false]);

    const { head } = (await t.look()).pullRequest;
    expect((await t.write(api.mergePullRequest, { commit: head })).pullRequest.state).toBe("merged");
    expect(git(t.bare, "show", "main:total.js")).toBe("2");
  });
});
