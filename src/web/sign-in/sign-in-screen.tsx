import type { ReactNode } from "react";
import { accountsApi } from "../../protocol/accounts.ts";
import { beginSession, hub } from "../connection/session.ts";
import { Loading } from "../ui/states.tsx";
import { linkCode } from "./link-code.ts";

if (linkCode) void hub.call(accountsApi.signIn, { body: { code: linkCode } }).then((next) => beginSession(next, "/"));

export function SignInScreen(): ReactNode {
  return <Loading />;
}
