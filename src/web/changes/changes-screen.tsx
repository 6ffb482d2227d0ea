import { GitPullRequest } from "lucide-react";
import type { ReactNode } from "react";
import { Screen } from "../ui/screen.tsx";
import { Empty } from "../ui/states.tsx";

export function ChangesScreen(): ReactNode {
  return (
    <Screen title="Changes">
      <Empty icon={GitPullRequest} title="Nothing here yet" />
    </Screen>
  );
}
