import { api, newClientId } from "../../src/client/index.ts";
import { testHub } from "../harness/hub.ts";

export const PULL_REQUEST = { number: 1, url: "https://github.com/acme/shop/pull/1", draft: false, state: "open" };

/** A hub with a repository, and no real worker. */
export async function workByHand(dialect = "sqlite") {
  const server = await testHub(dialect);
  const [ada, bo] = [await server.person("ada"), await server.person("bo")];
  const repo = await ada.call(api.addRepo, { body: { name: "https://github.com/Acme/Shop.git" } });
  const inRepo = { params: { id: repo.id } };
  const write = (fields = {}) =>
    ada.call(api.createChange, { ...inRepo, body: { kind: "fix", title: "Mend it", ...fields } });
  const on = (endpoint, { id }, body, person = ada) => person.call(endpoint, { params: { id }, body });

  /** Speaks the worker's side by hand. A claim gives the assignment, and a way to call under its lease. */
  async function worker(id, person = ada, offer = {}) {
    const repoIds = [repo.id];
    await on(
      api.announceWorker,
      { id },
      { machine: id, repoIds, sandboxed: true, queuers: "everyone", ...offer },
      person,
    );
    return async (leaseId = newClientId()) => {
      const { assignment } = await on(api.claimTask, { id }, { leaseId, repoIds }, person);
      const leased = person.client.withLease(leaseId);
      const tell = (endpoint, body, params) =>
        leased.call(endpoint, { params: { id: assignment.task.id, ...params }, body });
      return assignment && { ...assignment, leaseId, tell };
    };
  }
  const set = (table, fields) => server.hub.write(({ db }) => db.updateTable(table).set(fields).execute());
  return { server, ada, bo, repo, inRepo, write, on, worker, set };
}
