import { useQuery } from "@tanstack/react-query";
import { GitPullRequest } from "lucide-react";
import type { ReactNode } from "react";
import { z } from "zod";
import type { Message } from "../../protocol/messages.ts";
import { workApi } from "../../protocol/work.ts";
import type { Change, ChangeText, Repo } from "../../protocol/work-values.ts";
import { useDraft } from "../connection/drafts.ts";
import { hub } from "../connection/session.ts";
import { Select } from "../ui/field.tsx";
import { Sheet } from "../ui/sheet.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { ChangeCard } from "./change-card.tsx";
import { ChangeForm } from "./change-form.tsx";
import { reposQuery, useChange } from "./queries.ts";

const TITLE_CHARACTERS = 80;
const chosenRepo = z.string();

interface FromMessageProps {
  message: Message;
  onClose(): void;
}

/** A change that was proposed in a room, kept up to date there. */
export function ChangeInRoom({ changeId, children }: { changeId: string; children: ReactNode }): ReactNode {
  const { data: change } = useChange(changeId);
  return change ? <ChangeCard change={change} className="w-md max-w-full" /> : children;
}

export function ChangeFromMessage(props: FromMessageProps): ReactNode {
  const repos = useQuery(reposQuery);
  if (repos.data?.length) return <FormFor {...props} repos={repos.data} />;
  return (
    <Sheet title="Make a change" onClose={props.onClose}>
      <Loaded query={repos}>
        {() => (
          <Empty icon={GitPullRequest} title="No repositories yet" command="canon worker init">
            Run this in a clone, and messages can become pull requests.
          </Empty>
        )}
      </Loaded>
    </Sheet>
  );
}

function FormFor({ message: { id, roomId, text }, repos, onClose }: FromMessageProps & { repos: Repo[] }): ReactNode {
  const [repo = repos[0]?.name, setRepo] = useDraft(`change-from.${id}.repo`, chosenRepo);
  const save = (change: ChangeText, clientId: string): Promise<Change> =>
    hub.call(workApi.proposeChange, {
      params: { id: roomId },
      body: { ...change, repo, messageId: id, another: true, clientId },
    });
  return (
    <ChangeForm
      draft={`change-from.${id}`}
      title="Make a change"
      action="Add the change"
      start={{ kind: "fix", title: titleFrom(text), body: text }}
      save={save}
      onClose={onClose}
    >
      {repos.length > 1 && (
        <Select label="Repository" value={repo} onChange={({ target }) => setRepo(target.value)}>
          {repos.map(({ id, name }) => (
            <option key={id}>{name}</option>
          ))}
        </Select>
      )}
    </ChangeForm>
  );
}

/** Its first sentence, without the mentions in front. */
function titleFrom(text: string): string {
  const [first = ""] = text
    .replace(/^(\s*@\S+)+/, "")
    .trim()
    .split(/\n|[.!?](?:\s|$)/);
  return first.length > TITLE_CHARACTERS
    ? [...first]
        .slice(0, TITLE_CHARACTERS)
        .join("")
        .replace(/\s+\S*$/, "")
    : first;
}
