import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { z } from "zod";
import { isPassing } from "../../client/hub-error.ts";
import { accountsApi } from "../../protocol/accounts.ts";
import { handleFrom } from "../../protocol/values.ts";
import { useDraft } from "../connection/drafts.ts";
import { hub, session, sessionStands } from "../connection/session.ts";
import { Button, buttonClass } from "../ui/button.tsx";
import { Form, TextField } from "../ui/field.tsx";
import { Loading, Problem } from "../ui/states.tsx";
import { Door } from "./door.tsx";
import { joinWith } from "./enter.ts";
import { linkCode } from "./link-code.ts";

const INCOMPLETE = { title: "Open your invitation again", lead: "This page needs the whole link that you were sent." };
const SPENT = {
  title: "This invitation no longer works",
  lead: "It has been used or withdrawn, or has expired. Ask an admin for a new one.",
};

const typedProfile = z.object({ name: z.string(), handle: z.string().optional() });

export function JoinScreen(): ReactNode {
  // Joining clears all that this browser has stored, and so this too.
  const [typed = { name: "" }, setTyped] = useDraft("join", typedProfile);
  const { name } = typed;
  const handle = typed.handle ?? handleFrom(name.trim().split(/\s/)[0] ?? "", "");
  const joining = useMutation({ mutationFn: () => joinWith(linkCode, { name, handle }) });
  const check = useQuery({
    queryKey: ["invitation"],
    queryFn: () => hub.call(accountsApi.checkInvitation, { body: { code: linkCode } }),
    enabled: linkCode !== "",
    staleTime: "static",
  });
  if (check.isLoading) return <Loading />;
  if (!linkCode || (check.error && !isPassing(check.error))) {
    return (
      <Door {...(linkCode ? SPENT : INCOMPLETE)}>
        <a href="/sign-in" className={buttonClass()}>
          I already have an account
        </a>
      </Door>
    );
  }
  return (
    <Door title="Join your team" lead={`You have been invited to Canon at ${location.host}.`}>
      <Form onSubmit={() => joining.mutate()}>
        <TextField
          label="Your name"
          required
          maxLength={80}
          autoComplete="name"
          value={name}
          onChange={(event) => setTyped({ ...typed, name: event.target.value })}
        />
        <TextField
          label="Handle"
          hint={`People mention you as @${handle.replace(/^@/, "") || "handle"}.`}
          required
          autoCapitalize="none"
          autoComplete="username"
          spellCheck={false}
          value={handle}
          onChange={(event) => setTyped({ name, handle: event.target.value })}
        />
        {session && sessionStands() && (
          <p className="text-muted text-sm">Joining signs @{session.me.handle} out of this browser.</p>
        )}
        <Problem error={joining.error} />
        <Button type="submit" variant="primary" busy={joining.isPending || joining.isSuccess}>
          Join
        </Button>
      </Form>
    </Door>
  );
}
