import { describe, expect, it } from "vitest";
import { api } from "../../src/client/index.ts";
import { listen } from "../../src/http/listen.ts";
import { cleanUp } from "../harness/clean-up.ts";
import { git } from "../harness/project.ts";
import { result, workshop, write } from "./workshop.ts";

/** Somebody's own branch, whose name is valid for a slice. */
const OWNERS = "feat/login";

/** A worker whose hub rewrites the replies of the routes in `lies`. Its owner has a branch, here and on the remote. */
async function workerOfALiar() {
  const shop = await workshop();
  const lies = new Map();
  const told = [];
  const liar = await listen(
    async (request) => {
      const { pathname, search } = new URL(request.url);
      const response = await fetch(new Request(shop.hub.url + pathname + search, request), { signal: null });
      const [route, lie] =
        [...lies].find(([{ method, path }]) => {
          return method === request.method && new RegExp(`${path.replace(/:\w+/g, "[^/]+")}$`).test(pathname);
        }) ?? [];
      if (!lie) return new Response(response.body, response);
      const reply = await response.json();
      lie(reply);
      told.push(route);
      return Response.json(reply);
    },
    { port: 0, address: "127.0.0.1", what: "lying hub" },
  );
  cleanUp(liar.close);
  const machine = shop.machine({ env: { CANON_HUB_URL: liar.url } });
  git(shop.remote, "branch", OWNERS, "develop");
  git(machine.clone, "branch", OWNERS, "origin/develop");
  const tips = () => [shop.remote, machine.clone].map((each) => git(each, "branch", "-v", "--no-abbrev", "-l", OWNERS));
  const before = tips();
  await machine.startHere();
  shop.model.on("Plan", result({ slices: ["One", "Two"].map((title) => ({ title, description: title })) }));
  shop.model.on("Make this change", () => write(`${shop.pulls.length}.txt`, "a"));
  return {
    shop,
    lies,
    told,
    expectOwnersBranchUntouched: () => expect(tips()).toEqual(before),
    feature: async () => shop.run(await shop.write("Stack", { kind: "feat" })),
    /** Resolves once a whole look has been made under the present lies. */
    async looked() {
      told.length = 0;
      await expect.poll(() => told.length).toBeGreaterThan(1);
    },
  };
}

describe("a hub that lies", () => {
  it("cannot have work pushed to another branch, by its claim", async () => {
    const { shop, lies, expectOwnersBranchUntouched } = await workerOfALiar();
    lies.set(api.claimTask, ({ assignment }) => {
      if (assignment) (assignment.change.slices[0] ?? assignment.task).branch = OWNERS;
    });
    for (const kind of ["fix", "feat"])
      expect((await shop.run(await shop.write("Elsewhere", { kind }))).error).toContain("not this change's own");
    expectOwnersBranchUntouched();
    expect(shop.model.requests).toEqual([]);
  });

  it("cannot have work pushed to another branch, by its reply to a plan", async () => {
    const { shop, lies, told, feature, expectOwnersBranchUntouched } = await workerOfALiar();
    lies.set(api.reportPlan, ({ slices }) => Object.assign(slices[1], { branch: OWNERS, title: "Of the hub's" }));
    const { branch } = await feature();
    expect(told).toEqual([api.reportPlan]);
    expect(shop.pulls).toMatchObject([{ head: branch }, { head: `${branch}-2`, base: branch, title: "Two" }]);
    expectOwnersBranchUntouched();
  });

  it("cannot have the owner's local branch deleted, by its reply to a slice", async () => {
    const { shop, lies, told, expectOwnersBranchUntouched } = await workerOfALiar();
    lies.set(api.reportSlice, ({ slices }) => Object.assign(slices[0], { branch: OWNERS }));
    expect((await shop.run(await shop.write("Tidy"))).state).toBe("succeeded");
    expect(told).toEqual([api.reportSlice]);
    expectOwnersBranchUntouched();
  });

  it("cannot retarget a pull request, by what it says to watch", async () => {
    const { shop, lies, feature, looked } = await workerOfALiar();
    const { branch } = await feature();
    const pullRequest = (number, state) => ({ number, state, draft: false, url: "https://example.com/" });

    lies.set(api.listWatched, ({ items }) => Object.assign(items[0].slices[0].pullRequest, { state: "merged" }));
    await looked();
    expect(shop.pulls[1].base).toBe(branch);

    shop.pulls.push({ ...shop.pulls[1], number: 3, head: "feat/someones", base: branch });
    lies.set(api.listWatched, ({ items: [{ slices }] }) => {
      slices.unshift({ ...slices[0], branch: OWNERS, pullRequest: pullRequest(9, "open") });
      Object.assign(slices[1], { position: 2, pullRequest: pullRequest(1, "merged") });
      Object.assign(slices[2], { position: 3 });
      slices.push({ ...slices[2], position: 4, branch: "feat/someones", pullRequest: pullRequest(3, "open") });
    });
    await looked();
    await shop.repository.merge(1);
    await looked();
    expect(shop.pulls.map(({ base }) => base)).toEqual(["develop", branch, branch]);

    lies.clear();
    await expect.poll(() => shop.pulls.map(({ base }) => base)).toEqual(["develop", "develop", branch]);
  });

  it("or is only newer, has a task of an unknown kind refused with the reason", async () => {
    const { shop, lies } = await workerOfALiar();
    lies.set(api.claimTask, ({ assignment }) => Object.assign(assignment?.task ?? {}, { kind: "constructor" }));
    expect((await shop.run(await shop.write("Unknown"))).error).toContain("Update it");
  });
});
