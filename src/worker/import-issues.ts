import { installedGh } from "../core/github/gh.ts";
import { GitHub, type Issue } from "../core/github/github.ts";
import { canonHome } from "../local/home.ts";
import { storable } from "../protocol/values.ts";
import { workApi } from "../protocol/work.ts";
import { type Change, type ChangeKind, WORK_LIMITS } from "../protocol/work-values.ts";
import { readConfig } from "./config.ts";
import { Clone } from "./git/clone.ts";
import { personsHub } from "./person.ts";

/** Makes a change of each open issue with the label. The hub keeps one for each issue, however often this runs. */
export async function importIssues(directory: string, label: string, env: NodeJS.ProcessEnv): Promise<Change[]> {
  const config = await readConfig((await Clone.containing(directory, env)).root, env);
  const hub = await personsHub(env);
  const { id } = await hub.call(workApi.addRepo, { body: { name: config.repo } });
  const issues = await new GitHub(config.repo, installedGh(canonHome(env), env)).openIssues(label);
  const changes: Change[] = [];
  for (const issue of issues.sort((a, b) => a.number - b.number)) {
    const title = storable(issue.title.slice(0, WORK_LIMITS.titleCharacters));
    const text = storable(issue.body.slice(0, WORK_LIMITS.bodyCharacters));
    const body = { kind: kindOf(issue), title, body: text, issueNumber: issue.number };
    changes.push(await hub.call(workApi.createChange, { params: { id }, body }));
  }
  return changes;
}

function kindOf({ labels }: Issue): ChangeKind {
  const names = labels.map(({ name }) => name).join(" ");
  if (/\b(bug|fix|regression)\b/i.test(names)) return "fix";
  return /\b(feat|feature)\b/i.test(names) ? "feat" : "improve";
}
