import { z } from "zod";
import { FORK, type Pull, type Remark, type Repository, VIEWER } from "./repository.ts";

const variables = z.looseObject({
  number: z.number().optional(),
  pr_number: z.number().optional(),
  headBranch: z.string().optional(),
  headRefName: z.string().optional(),
  state: z.array(z.string()).optional(),
  states: z.array(z.string()).nullish(),
  query: z.string().optional(),
  input: z.record(z.string(), z.unknown()).optional(),
});
type Variables = z.infer<typeof variables>;

export const graphqlRequest = z.object({ query: z.string(), variables: variables.nullish() });

const newPull = z.object({
  title: z.string().min(1).max(256),
  body: z.string().max(65_536),
  headRefName: z.string(),
  baseRefName: z.string(),
  draft: z.boolean().default(false),
});

/** A repository, and where its pages are. */
export interface Site {
  repository: Repository;
  url: string;
}

export function pullFields({ repository, url }: Site, pull: Pull): Record<string, unknown> {
  return {
    id: `PR_${pull.number}`,
    number: pull.number,
    url: `${url}/${repository.name}/pull/${pull.number}`,
    state: pull.state,
    isDraft: pull.draft,
    title: pull.title,
    body: pull.body,
    headRefName: pull.head,
    baseRefName: pull.base,
    isCrossRepository: pull.fromFork ?? false,
    headRepositoryOwner: { login: pull.fromFork ? FORK : repository.name.split("/")[0] },
  };
}

export async function repositoryFields({ repository }: Site): Promise<Record<string, unknown>> {
  const [login, name] = repository.name.split("/");
  return {
    id: "R_1",
    name,
    owner: { login },
    hasIssuesEnabled: true,
    viewerPermission: repository.state.permissions[VIEWER]?.toUpperCase(),
    defaultBranchRef: { name: await repository.defaultBranch() },
  };
}

type Operation = (site: Site, given: Variables) => unknown;

const OPERATIONS: Record<string, Operation> = {
  UserCurrent: () => ({ viewer: { login: VIEWER } }),
  RepositoryInfo: async (site) => ({ repository: await repositoryFields(site) }),
  PullRequestList: listPulls,
  PullRequestForBranch: listPulls,
  PullRequestByNumber: (site, { pr_number = 0 }) => ({
    repository: { pullRequest: pullFields(site, site.repository.pull(pr_number)) },
  }),
  async PullRequestCreate(site, { input }) {
    const { headRefName: head, baseRefName: base, ...rest } = newPull.parse(input);
    return {
      createPullRequest: { pullRequest: pullFields(site, await site.repository.open({ ...rest, head, base })) },
    };
  },
  PullRequestReadyForReview: (site, given) => ({ markPullRequestReadyForReview: setDraft(site, given, false) }),
  ConvertPullRequestToDraft: (site, given) => ({ convertPullRequestToDraft: setDraft(site, given, true) }),
  PullRequestActivity: activity,
  IssueSearch({ repository }, { query = "" }) {
    const label = /label:("[^"]*"|\S+)/.exec(query)?.[1]?.replaceAll('"', "") ?? "";
    const nodes = repository.state.issues
      .filter(({ labels }) => labels.includes(label))
      .map(({ labels, ...issue }) => ({ ...issue, labels: { nodes: labels.map((name) => ({ name })) } }));
    const search = { issueCount: nodes.length, nodes, pageInfo: { hasNextPage: false } };
    return { repository: { hasIssuesEnabled: true }, search };
  },
};

/** Answers by the operation's name, with the fields that `gh` and the worker ask of it. It parses no GraphQL. */
export async function answerGraphql(site: Site, request: z.infer<typeof graphqlRequest>): Promise<object> {
  const name = /\b(?:query|mutation) (\w+)/.exec(request.query)?.[1] ?? "";
  try {
    const operation = OPERATIONS[name];
    if (!operation) throw new Error(`The stand-in does not know the operation ${name}.`);
    return { data: await operation(site, request.variables ?? {}) };
  } catch (error) {
    return { data: null, errors: [{ type: "UNPROCESSABLE", message: (error as Error).message }] };
  }
}

function listPulls(site: Site, given: Variables): unknown {
  const states = given.state ?? given.states;
  const nodes = site.repository.state.pulls
    .filter(({ head, state }) => head === (given.headBranch ?? given.headRefName) && (states?.includes(state) ?? true))
    .map((pull) => pullFields(site, pull))
    .reverse();
  return { repository: { pullRequests: { totalCount: nodes.length, nodes, pageInfo: { hasNextPage: false } } } };
}

function setDraft({ repository }: Site, { input }: Variables, draft: boolean): unknown {
  const id = String(input?.pullRequestId);
  repository.pull(Number(id.slice("PR_".length))).draft = draft;
  return { pullRequest: { id } };
}

async function activity(site: Site, { number = 0 }: Variables): Promise<unknown> {
  const { repository } = site;
  const pull = repository.pull(number);
  const oid = await repository.tip(pull.head);
  const remark = ({ id, body, author }: Remark): object => ({
    id,
    body,
    author: { __typename: "User", login: author },
  });
  const reviews = pull.reviews.map((review) => ({
    ...remark(review),
    state: review.state,
    comments: { nodes: review.comments.map((comment) => ({ ...comment, originalLine: comment.line })) },
  }));
  const jobs = repository.state.jobs
    .filter(({ commit }) => commit === oid)
    .map(({ id, name, conclusion }) => ({ databaseId: id, name, conclusion, summary: null }));
  const commit = { oid, statusCheckRollup: jobs.length > 0 ? { contexts: { nodes: jobs } } : null };
  const log = await repository.git("log", "--reverse", "--format=%H %s", `${pull.base}..${pull.head}`).catch(() => "");
  const history = log
    .split("\n")
    .filter(Boolean)
    .map((row) => ({ commit: { oid: row.slice(0, 40), messageHeadline: row.slice(41) } }));
  const verdict = pull.reviews.findLast(({ state }) => state === "APPROVED" || state === "CHANGES_REQUESTED");
  const lists = {
    mergeable: (await repository.conflicts(pull)) ? "CONFLICTING" : "MERGEABLE",
    reviewDecision: verdict?.state ?? null,
    history: { nodes: history },
    reviews: { nodes: reviews },
    comments: { nodes: pull.comments.map(remark) },
    commits: { nodes: [{ commit }] },
  };
  const methods = { squashMergeAllowed: true, mergeCommitAllowed: true, rebaseMergeAllowed: false };
  return { repository: { ...methods, pullRequest: { ...pullFields(site, pull), ...lists } } };
}
