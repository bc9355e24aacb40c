import { finding } from '../../../core/findings.js';
import { KUBESPRAY_FILES } from '../../spec/adoption.js';
import { ETCD_UNIT } from '../../spec/layout.js';
import { eachHost } from '../live.js';

const CODE = 'unit-drop-in';

export const dropInCheck = eachHost('drop-ins', (host, { cluster, withKubernetes }) => {
  if (cluster.settings.tsprov_waive.includes(CODE)) return [];
  const { name, adoption } = host;
  return host.survey.dropIns.flatMap(({ unit, path, followsTakeover }) => {
    const isRun = unit === ETCD_UNIT ? host.isEtcd && !host.kubeadmCertDir : host.isNode && withKubernetes;
    // What a host had when it was adopted is part of the cluster, and tsprov edits the proxy's file itself.
    const isAdopted =
      adoption && (path === KUBESPRAY_FILES.containerdProxy || (adoption.isOriginal && !followsTakeover));
    if (!isRun || isAdopted) return [];
    return finding({
      code: CODE,
      severity: 'warning',
      hosts: [name],
      message: `${unit} on ${name} has the drop-in ${path}, which tsprov did not write and which can override the inventory`,
      fix: `Remove it, then run "systemctl daemon-reload" and restart ${unit} there. To keep it, add ${CODE} to tsprov_waive.`,
    });
  });
});
