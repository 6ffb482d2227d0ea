import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";

export type Permission = "admin" | "write" | "read";

export interface Remark {
  id: string;
  author: string;
  body: string;
}

export interface Review extends Remark {
  state: "COMMENTED" | "CHANGES_REQUESTED" | "APPROVED" | "PENDING";
  comments: { path: string; line: number; body: string }[];
}

export interface Pull {
  number: number;
  title: string;
  body: string;
  head: string;
  base: string;
  draft: boolean;
  state: "OPEN" | "MERGED" | "CLOSED";
  /** The stand-in keeps a fork's branches in the same bare repository. */
  fromFork?: boolean;
  reviews: Review[];
  comments: Remark[];
}

export interface Job {
  id: number;
  commit: string;
  name: string;
  conclusion: "SUCCESS" | "FAILURE" | null;
  log: string;
}

/** All that GitHub knows of a repository, beside the real bare one that holds its commits. */
export interface RepositoryState {
  pulls: Pull[];
  issues: { number: number; title: string; body: string; labels: string[] }[];
  jobs: Job[];
  permissions: Record<string, Permission>;
  allowsDrafts: boolean;
}

/** The account that `gh` is signed in to. */
export const VIEWER = "owner";

/** The owner of every fork. */
export const FORK = "a-fork";

/** One repository on the stand-in, and what people do to it there. */
export class Repository {
  readonly name: string;
  readonly state: RepositoryState;
  readonly #bare: string;

  constructor(name: string, bare: string, state?: RepositoryState) {
    this.name = name;
    this.#bare = bare;
    this.state = state ?? { pulls: [], issues: [], jobs: [], permissions: { [VIEWER]: "admin" }, allowsDrafts: true };
  }

  pull(number: number): Pull {
    const pull = this.state.pulls.find((each) => each.number === number);
    if (!pull) throw new Error(`Could not resolve to a PullRequest with the number of ${number}.`);
    return pull;
  }

  async open(fields: Pick<Pull, "title" | "body" | "head" | "base" | "draft">): Promise<Pull> {
    const { pulls, issues, allowsDrafts } = this.state;
    const { base } = fields;
    const head = fields.head.replace(`${FORK}:`, "");
    const fromFork = head !== fields.head;
    if (fields.draft && !allowsDrafts) throw new Error("Draft pull requests are not supported in this repository.");
    if (!(await this.tip(head)) || !(await this.tip(base))) throw new Error("Head and base ref must each be a branch.");
    if ((await this.git("rev-list", "--count", `${base}..${head}`)) === "0")
      throw new Error(`No commits between ${base} and ${head}.`);
    if (
      pulls.some(
        (each) => each.state === "OPEN" && each.head === head && each.base === base && !each.fromFork === !fromFork,
      )
    )
      throw new Error(`A pull request already exists for ${head}.`);
    const pull: Pull = {
      ...fields,
      head,
      ...(fromFork && { fromFork }),
      number: pulls.length + issues.length + 1,
      state: "OPEN",
      reviews: [],
      comments: [],
    };
    pulls.push(pull);
    return pull;
  }

  review(number: number, review: Pick<Review, "author" | "body"> & Partial<Review>): void {
    const { reviews } = this.pull(number);
    reviews.push({ id: `PRR_${number}_${reviews.length}`, state: "CHANGES_REQUESTED", comments: [], ...review });
  }

  comment(number: number, author: string, body: string): void {
    const { comments } = this.pull(number);
    comments.push({ id: `IC_${number}_${comments.length}`, author, body });
  }

  /** Reports a CI job on the pull request's newest commit. */
  async runJob(number: number, job: Pick<Job, "name" | "conclusion" | "log">): Promise<void> {
    const commit = await this.tip(this.pull(number).head);
    this.state.jobs.push({ ...job, commit, id: this.state.jobs.length + 1 });
  }

  /** Whether the base and the branch have changed the same lines. */
  conflicts({ base, head }: Pull): Promise<boolean> {
    return this.git("merge-tree", "--write-tree", base, head).then(
      () => false,
      (error: { stdout: string }) => error.stdout.includes("CONFLICT"),
    );
  }

  /** Every method makes a merge commit here. */
  async merge(number: number): Promise<void> {
    const pull = this.pull(number);
    const clone = await mkdtemp(join(tmpdir(), "merge-"));
    try {
      await this.git("clone", "--quiet", "--branch", pull.base, this.#bare, clone);
      const identity = ["-c", "user.name=GitHub stand-in", "-c", "user.email=stand-in@example.invalid"];
      await this.git("-C", clone, ...identity, "merge", "--no-ff", "-m", `Merge #${number}`, `origin/${pull.head}`);
      await this.git("-C", clone, "push", "--quiet", "origin", pull.base);
      pull.state = "MERGED";
    } finally {
      await rm(clone, { recursive: true, force: true });
    }
  }

  close(number: number): void {
    this.pull(number).state = "CLOSED";
  }

  /** Empty if there is no such branch. */
  tip(branch: string): Promise<string> {
    return this.git("rev-parse", "--verify", "--quiet", `refs/heads/${branch}`).catch(() => "");
  }

  defaultBranch(): Promise<string> {
    return this.git("symbolic-ref", "--short", "HEAD");
  }

  async git(...args: string[]): Promise<string> {
    const env = { PATH: process.env.PATH, HOME: this.#bare };
    return (await execa("git", args, { cwd: this.#bare, env, extendEnv: false })).stdout;
  }
}
