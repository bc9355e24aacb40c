// The lines that a node needs in /etc/hosts, now and after cloud-init has written that file anew.
import type { ClusterHost } from './cluster.js';

export type HostsLine = { readonly path: string; readonly line: string };

/** sudo looks the host's name up, and is slow where that fails. */
function ownLine({ settings, survey, addresses, nodeName }: ClusterHost): string[] {
  if (!settings.override_system_hostname) return [];
  const { hostsLines, hostsTemplate } = survey.resources.system;
  const line = `${addresses.bind.value} ${nodeName}`;
  const isNamedOtherwise = hostsLines.some(
    (other) => other !== line && other.replace(/#.*/, '').split(/\s+/).includes(nodeName),
  );
  return survey.hostname !== nodeName || (hostsTemplate && !isNamedOtherwise) ? [line] : [];
}

/** The template comes first: once /etc/hosts names the balancer, no later run would look for that line. */
export function missingHostsLines(host: ClusterHost): HostsLine[] {
  const { hostsLines, hostsTemplate } = host.survey.resources.system;
  const wanted = [...ownLine(host), ...host.kept.hostsLines];
  const files = [...(hostsTemplate ? [hostsTemplate] : []), { path: '/etc/hosts', lines: hostsLines }];
  return files.flatMap(({ path, lines }) =>
    wanted.filter((line) => !lines.includes(line)).map((line) => ({ path, line })),
  );
}
