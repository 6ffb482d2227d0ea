import { useQuery } from "@tanstack/react-query";
import { agentsApi } from "../../protocol/agents.ts";
import { useMe } from "../connection/queries.ts";
import { hub } from "../connection/session.ts";

/** With a name that is free, since registering one that I have already would replace that agent's key. */
export function useRegisterCommand(): string | undefined {
  const { handle } = useMe();
  const { data } = useQuery({
    queryKey: ["accounts", "agent-name"],
    queryFn: () => hub.call(agentsApi.suggestAgentName),
  });
  return data && `canon register --hub ${location.origin} --owner ${handle} --name ${data.name}`;
}
