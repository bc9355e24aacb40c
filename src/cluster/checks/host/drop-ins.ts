import { finding } from '../../../core/findings.js';
import { ETCD_UNIT } from '../../spec/layout.js';
import { eachHost } from '../live.js';

const CODE = 'unit-drop-in';

export const dropInCheck = eachHost('drop-ins', (host, { cluster, withKubernetes }) => {
  if (cluster.settings.tsprov_waive.includes(CODE)) return [];
  const { name, kept } = host;
  return host.survey.dropIns.flatMap(({ unit, path }) => {
    const isRun = unit === ETCD_UNIT ? host.isEtcd && !host.kubeadmCertDir : host.isNode && withKubernetes;
    if (!isRun || kept.dropIns.includes(path)) return [];
    return finding({
      code: CODE,
      severity: 'warning',
      hosts: [name],
      message: `${unit} on ${name} has the drop-in ${path}, which tsprov did not write and which can override the inventory`,
      fix: `Remove it, then run "systemctl daemon-reload" and restart ${unit} there. To keep it, add ${CODE} to tsprov_waive.`,
    });
  });
});
