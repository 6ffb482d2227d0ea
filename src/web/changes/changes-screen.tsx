import { useParams } from "@tanstack/react-router";
import { GitPullRequest, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { workApi } from "../../protocol/work.ts";
import type { Change } from "../../protocol/work-values.ts";
import { hub } from "../connection/session.ts";
import { Button } from "../ui/button.tsx";
import { Section } from "../ui/section.tsx";
import { Empty } from "../ui/states.tsx";
import { ChangeForm } from "./change-form.tsx";
import { ChangeList } from "./lists.tsx";
import { useChanges } from "./queries.ts";
import { RepoFrame } from "./repo-frame.tsx";

export function ChangesScreen(): ReactNode {
  const { repoId } = useParams({ from: "/app/changes/$repoId" });
  const [writing, setWriting] = useState(false);
  const [showsPast, setShowsPast] = useState(false);
  const write = (
    <Button variant="quiet" icon={Plus} onClick={() => setWriting(true)}>
      New change
    </Button>
  );
  const empty = (
    <Empty icon={GitPullRequest} title="No open changes" command="canon worker import --label canon">
      Write one, have a worker propose some under Knowledge, or bring in GitHub issues by their label.
    </Empty>
  );
  return (
    <RepoFrame repoId={repoId} actions={write}>
      <Group repoId={repoId} state="in_review" title="In review" />
      <Group repoId={repoId} state="open" title="Open" empty={empty} />
      {showsPast ? (
        <>
          <Group repoId={repoId} state="closed" title="Merged" empty={<p className="px-1 text-muted">None yet.</p>} />
          <Group repoId={repoId} state="dismissed" title="Dismissed" />
        </>
      ) : (
        <Button variant="quiet" onClick={() => setShowsPast(true)}>
          Show merged and dismissed
        </Button>
      )}
      {writing && (
        <ChangeForm
          draft={`new-change.${repoId}`}
          title="New change"
          action="Add the change"
          save={(text, clientId) =>
            hub.call(workApi.createChange, { params: { id: repoId }, body: { ...text, clientId } })
          }
          onClose={() => setWriting(false)}
        />
      )}
    </RepoFrame>
  );
}

/** Without `empty`, a group is left out until it has changes. */
function Group(props: { repoId: string; state: Change["state"]; title: string; empty?: ReactNode }): ReactNode {
  const { repoId, state, title, empty } = props;
  const changes = useChanges(repoId, { state });
  if (!empty && !changes.data?.length) return null;
  return (
    <Section title={title}>
      <ChangeList changes={changes} empty={empty} />
    </Section>
  );
}
