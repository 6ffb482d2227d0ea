import { clsx } from "clsx";
import { LogOut } from "lucide-react";
import { type ReactNode, useState } from "react";
import { z } from "zod";
import { accountsApi } from "../../protocol/accounts.ts";
import { useDraft } from "../connection/drafts.ts";
import { useUnsent } from "../connection/outbox.ts";
import { meQuery, queryClient, useMe } from "../connection/queries.ts";
import { hub, signOut } from "../connection/session.ts";
import { useWrite } from "../connection/use-write.ts";
import { Button } from "../ui/button.tsx";
import { Form, TextField } from "../ui/field.tsx";
import { Screen } from "../ui/screen.tsx";
import { cardClass } from "../ui/section.tsx";
import { Confirm } from "../ui/sheet.tsx";
import { Problem } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";
import { counted } from "../ui/words.ts";

const typedProfile = z.object({ name: z.string(), phone: z.string().nullable() }).partial();

export function Profile(): ReactNode {
  const me = useMe();
  const unsent = useUnsent().entries.length;
  const [leaving, setLeaving] = useState(false);
  const [edits, setEdits] = useDraft("profile", typedProfile);
  const { name, phone } = { ...me, ...edits };
  const saving = useWrite("profile", {
    send: () => hub.call(accountsApi.updateProfile, { body: edits ?? {} }),
    onSuccess(saved) {
      queryClient.setQueryData(meQuery.queryKey, saved);
      toast("Profile saved");
    },
  });
  return (
    <Screen title="Profile" back={{ to: "/settings" }}>
      <Form className={clsx(cardClass, "p-4")} onSubmit={() => saving.mutate()}>
        <TextField
          label="Name"
          required
          maxLength={80}
          autoComplete="name"
          hint={`People mention you as @${me.handle}.`}
          value={name}
          onChange={({ target }) => setEdits({ ...edits, name: target.value })}
        />
        <TextField
          label="Phone number (optional)"
          type="tel"
          autoComplete="tel"
          hint="With the country code. It lets an agent's registration find you by number. Canon never calls or texts it."
          value={phone ?? ""}
          onChange={({ target }) => setEdits({ ...edits, phone: target.value.trimStart() || null })}
        />
        <Problem error={saving.error} />
        <Button type="submit" variant="primary" className="sm:self-end" disabled={!edits} busy={saving.isPending}>
          Save
        </Button>
      </Form>
      <Button variant="danger" icon={LogOut} className="sm:self-start" onClick={() => setLeaving(true)}>
        Sign out
      </Button>
      {leaving && (
        <Confirm title="Sign out of this device?" action="Sign out" run={signOut} onClose={() => setLeaving(false)}>
          You will need a pairing code or a link to come back. Drafts{" "}
          {unsent > 0 && `and ${counted(unsent, "unsent message")}`} on this device are erased.
        </Confirm>
      )}
    </Screen>
  );
}
