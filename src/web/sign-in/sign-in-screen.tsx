import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { HubError } from "../../client/hub-error.ts";
import { accountsApi, type Me } from "../../protocol/accounts.ts";
import { identityQuery } from "../connection/queries.ts";
import { hub, sessionStands, whySignedOut } from "../connection/session.ts";
import { Button, buttonClass } from "../ui/button.tsx";
import { Copyable } from "../ui/copy.tsx";
import { Form, TextField } from "../ui/field.tsx";
import { Loading, Problem } from "../ui/states.tsx";
import { Door } from "./door.tsx";
import { signInWith } from "./enter.ts";
import { linkCode } from "./link-code.ts";
import { wantedScreen } from "./wanted-screen.ts";

/** A link signs in unasked, unless someone is signed in already: a stranger's link must not swap the account. */
async function arrive(): Promise<{ signedInAs?: Me; leaving?: true }> {
  const signedInAs = sessionStands() ? await hub.call(accountsApi.me).catch(unlessRevoked) : undefined;
  if (signedInAs || !linkCode) return { signedInAs };
  await signInWith(linkCode);
  return { leaving: true };
}

function unlessRevoked(error: unknown): undefined {
  if (!(error instanceof HubError && error.status === 401)) throw error;
}

export function SignInScreen(): ReactNode {
  const arrival = useQuery({ queryKey: ["arrival"], queryFn: arrive, staleTime: "static" });
  const empty = useQuery(identityQuery).data?.empty;
  if (arrival.isPending || arrival.data?.leaving) return <Loading />;
  if (arrival.data?.signedInAs) return <AlreadySignedIn me={arrival.data.signedInAs} />;
  if (!empty) return <CodeForm linkProblem={arrival.error} />;
  return (
    <Door
      title="Welcome to Canon"
      lead="Nobody has an account here yet. Run this on the hub's machine, and open the link it prints. The first person is the admin."
    >
      <Copyable text="canon hub link YOUR-HANDLE" />
    </Door>
  );
}

function AlreadySignedIn({ me }: { me: Me }): ReactNode {
  const switching = useMutation({ mutationFn: () => signInWith(linkCode) });
  return (
    <Door title="You are signed in" lead={`This browser is signed in as ${me.name} (@${me.handle}).`}>
      <div className="flex flex-col gap-2">
        <Problem error={switching.error} />
        <a href={wantedScreen() ?? "/"} className={buttonClass("primary")}>
          Continue
        </a>
        {linkCode && (
          <Button busy={switching.isPending} onClick={() => switching.mutate()}>
            Sign in with this link instead
          </Button>
        )}
      </div>
    </Door>
  );
}

function CodeForm({ linkProblem }: { linkProblem: Error | null }): ReactNode {
  const why = whySignedOut();
  const [code, setCode] = useState("");
  const signingIn = useMutation({ mutationFn: () => signInWith(code) });
  return (
    <Door
      title="Sign in to Canon"
      lead="On a device where you are signed in, open Settings, then Devices, and pair this one."
    >
      {why && (
        <p role="status" className="rounded-xl bg-accent-soft px-3 py-2 text-accent-ink text-sm">
          {why} Everything that Canon kept in this browser has been erased.
        </p>
      )}
      <Form onSubmit={() => signingIn.mutate()}>
        <TextField
          label="Pairing code or link"
          placeholder="XXXX-XXXX"
          required
          autoComplete="one-time-code"
          autoCapitalize="characters"
          autoCorrect="off"
          spellCheck={false}
          className="text-center font-mono tracking-widest"
          value={code}
          onChange={(event) => setCode(event.target.value)}
        />
        <Problem error={signingIn.isIdle ? linkProblem : signingIn.error} />
        <Button type="submit" variant="primary" busy={signingIn.isPending || signingIn.isSuccess}>
          Sign in
        </Button>
      </Form>
      <div className="flex flex-col gap-2 border-t pt-5">
        <p className="text-muted text-sm">
          No other device? Ask an admin for a link, or make one on the hub's machine:
        </p>
        <Copyable text="canon hub link YOUR-HANDLE" />
      </div>
    </Door>
  );
}
