import { api, newClientId } from "../../src/client/index.ts";
import { inMemoryGh } from "../../src/sim/github/command.ts";
import { Repository } from "../../src/sim/github/repository.ts";
import { testAgent } from "../harness/agent.ts";
import { git, writeFiles } from "../harness/project.ts";
import { scratchDirectory } from "../harness/scratch.ts";

/** Gives a project a remote that is written as GitHub's address, and that git finds in a folder. */
export function onGitHub(project, name, repo, bare = scratchDirectory()) {
  const address = `https://github.com/${repo}.git`;
  git(project, "config", "--add", `url.${bare}.insteadOf`, address);
  git(project, "config", "protocol.https.allow", "never");
  git(project, "remote", "add", name, address);
  git(project, "fetch", "-q", name);
}

/**
 * An agent whose project is `acme/shop` on the GitHub stand-in. By default both are in this process, and the host
 * looks at GitHub only when asked to. `start` gives what else the host is started with.
 */
export async function shipyard({ start, options, ...given } = {}) {
  const t = await testAgent({ inProcess: {}, ...given, start: false });
  const bare = scratchDirectory();
  git(t.project, "clone", "-q", "--bare", ".", bare);
  onGitHub(t.project, "origin", "acme/shop", bare);
  const github = new Repository("acme/shop", bare);
  const outage = { of: undefined };
  const answer = inMemoryGh({ repository: github, url: "http://github.invalid" });
  async function gh(args, input) {
    const output = await answer(args, input);
    if (outage.of?.test(args.join(" "))) throw new Error("connection reset");
    return output;
  }
  const startHost = async () => t.startHost([], (await start?.(github)) ?? { gh, watchMs: 3_600_000, ...options });
  const params = t.params(t.room);
  const write = (method, body) => t.owner.call(method, { params, body: { clientId: newClientId(), ...body } });

  async function commit(files, body = {}) {
    writeFiles(t.project, files);
    const { revision } = await t.owner.call(api.getDiff, { params });
    return write(api.commit, { revision, message: "Add a cart", push: false, ...body });
  }

  return {
    ...{ ...t, github, bare, outage, startHost, write, commit, host: await startHost() },
    read: (method) => t.owner.call(method, { params }),
    look: () => t.owner.call(api.getPullRequest, { params, query: { fresh: "true" } }),
    async propose(body = {}) {
      await commit({ "cart.js": "1\n" }, { branch: "cart" });
      return write(api.openPullRequest, { title: "Add a cart", ...body });
    },
    nextRound: () => t.events.next("message.created", ({ wakeup }) => wakeup?.pullRequest),
  };
}
