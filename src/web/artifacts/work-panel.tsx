import { Shapes } from "lucide-react";
import type { ReactNode } from "react";
import { Panel } from "../ui/screen.tsx";
import { Empty } from "../ui/states.tsx";

export function WorkPanel(): ReactNode {
  return (
    <Panel title="Shared work">
      <Empty icon={Shapes} title="Nothing here yet" />
    </Panel>
  );
}
