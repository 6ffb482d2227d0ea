import { useMutation, useQuery } from "@tanstack/react-query";
import { QrCode } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { accountsApi } from "../../protocol/accounts.ts";
import { queryClient } from "../connection/queries.ts";
import { hub } from "../connection/session.ts";
import { Button } from "../ui/button.tsx";
import { Screen } from "../ui/screen.tsx";
import { Section } from "../ui/section.tsx";
import { Problem } from "../ui/states.tsx";
import { Credentials, credentialsQuery } from "./credentials.tsx";
import { LinkSheet } from "./link-sheet.tsx";

const LOOK_FOR_NEW_DEVICE_MS = 2_000;

export function Devices(): ReactNode {
  const pairing = useMutation({
    mutationFn: () => hub.call(accountsApi.createPairing),
    onMutate: async () => ({ known: await queryClient.ensureQueryData(credentialsQuery) }),
  });
  const { data: link, context, reset } = pairing;
  const held = useQuery({ ...credentialsQuery, refetchInterval: link && LOOK_FOR_NEW_DEVICE_MS }).data;
  const paired =
    link && held?.some(({ id, kind }) => kind === "device" && !context?.known.some((each) => each.id === id));
  useEffect(() => {
    if (paired) reset();
  }, [paired, reset]);
  const pair = (
    <Button variant="primary" icon={QrCode} busy={pairing.isPending} onClick={() => pairing.mutate()}>
      Pair a device
    </Button>
  );
  return (
    <Screen title="Devices" back={{ to: "/settings" }}>
      <Problem error={pairing.error} />
      <Section
        title="Signed in"
        action={pair}
        hint="An iPhone's Home Screen app does not share Safari's sign-in. Pair it by typing the code."
      >
        <Credentials kind="device" />
      </Section>
      {link && (
        <LinkSheet title="Pair a device" link={link} onClose={reset}>
          <div className="text-center">
            <p className="text-muted text-sm">Type this code at {new URL(link.url).host}</p>
            <output aria-label="Pairing code" className="font-mono font-semibold text-3xl tracking-widest">
              {link.code}
            </output>
          </div>
        </LinkSheet>
      )}
    </Screen>
  );
}
