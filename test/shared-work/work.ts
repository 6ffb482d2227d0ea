import { api, newClientId } from "../../src/client/index.ts";

export const at = ({ roomId, id }) => ({ id: roomId, artifactId: id });

export function create(member, room, setup, title = "Ours") {
  return member.call(api.createArtifact, { params: room, body: { clientId: newClientId(), title, setup } });
}

/** Changes the version given, which may no longer be the current one. */
export function change(member, artifact, what, clientId = newClientId()) {
  const body = { clientId, baseVersion: artifact.version, change: what };
  return member.call(api.changeArtifact, { params: at(artifact), body });
}

export function reread(member, artifact) {
  return member.call(api.getArtifact, { params: at(artifact) });
}
