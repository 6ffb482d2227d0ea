import { Bell } from "lucide-react";
import type { ReactNode } from "react";
import { Screen } from "../ui/screen.tsx";
import { Empty } from "../ui/states.tsx";

export function NotificationsScreen(): ReactNode {
  return (
    <Screen title="Notifications" back={{ to: "/settings" }}>
      <Empty icon={Bell} title="Nothing here yet" />
    </Screen>
  );
}
