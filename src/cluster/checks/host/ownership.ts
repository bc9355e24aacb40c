// A diagnosis changes nothing, and so has no objection to another tool's hosts.
import { finding, type Finding } from '../../../core/findings.js';
import { awaitsAdoption } from '../../hosts/survey.js';
import { eachHost } from '../live.js';
import { unsupportedLayout } from '../takeover.js';

export function notTakenOver(name: string): Finding {
  return finding({
    code: 'cluster-not-ours',
    hosts: [name],
    message: `another tool set up ${name}, and tsprov has not taken it over`,
    fix: 'If that was kubespray, run tsprov plan and tsprov apply first, without --tags. Otherwise use that tool.',
  });
}

export const ownershipCheck = eachHost('ownership', (host, { purpose, takesOver, withKubernetes }) => {
  if (purpose === 'diagnosis' || !awaitsAdoption(host)) return [];
  const unsupported = unsupportedLayout(host);
  if (unsupported === undefined)
    return takesOver && (withKubernetes || !host.survey.installed.kubelet) ? [] : [notTakenOver(host.name)];
  return [
    finding({
      code: 'cluster-not-ours',
      hosts: [host.name],
      message: `another tool set up ${host.name}, and tsprov cannot take it over: ${unsupported}`,
      fix: 'Use fresh hosts, or reset these with the tool that built them.',
    }),
  ];
});
