import { finding } from '../../../core/findings.js';
import { isLookedAfter } from '../../hosts/survey.js';
import { eachHost } from '../live.js';

/** A host that has left one group, but not the inventory, would go on in that role with nobody to look after it. */
export const droppedRoleCheck = eachHost('roles', (host, { withKubernetes }) => {
  const { name } = host;
  const { installed } = host.survey;
  const roles = [
    { group: 'etcd', isDropped: installed.etcd && !host.isEtcd, severity: 'warning' },
    // Its API server holds the port that a worker's proxy needs.
    {
      group: 'kube_control_plane',
      isDropped: withKubernetes && installed.apiServer && !host.isControlPlane,
      severity: 'error',
    },
    {
      group: 'kube_node',
      isDropped: withKubernetes && installed.kubelet && !installed.apiServer && !host.isNode,
      severity: 'warning',
    },
  ] as const;
  return roles
    .filter(({ isDropped }) => isDropped && isLookedAfter(host))
    .map(({ group, severity }) =>
      finding({
        code: 'role-dropped',
        severity,
        hosts: [name],
        message: `${name} is set up as a host of ${group}, but that group no longer lists it`,
        fix: `List it again. Or run tsprov remove-node ${name}, which cleans the whole host, and then apply, which adds it in its other roles.`,
        source: host.source(),
      }),
    );
});
