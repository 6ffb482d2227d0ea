import { BookMarked } from "lucide-react";
import type { ReactNode } from "react";
import { Screen } from "../ui/screen.tsx";
import { Empty } from "../ui/states.tsx";

export function MemoryScreen(): ReactNode {
  return (
    <Screen title="Memory">
      <Empty icon={BookMarked} title="Nothing here yet" />
    </Screen>
  );
}
