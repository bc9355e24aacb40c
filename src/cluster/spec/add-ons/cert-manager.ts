import { setting } from '../declare.js';
import * as kind from '../kinds.js';
import { findObject, place, useRegistries } from '../objects/edit.js';
import type { Workload } from '../objects/types.js';
import { affinity, items, tolerations } from '../records.js';
import { defineAddOn } from './add-on.js';

export const certManager = defineAddOn({
  label: 'cert-manager',
  releases: [
    { version: '1.21.1', defaultFrom: '1.33' },
    { version: '1.20.3', defaultFrom: '1.32' },
    { version: '1.19.6', defaultFrom: '1.31', ends: '2026-07-08' },
    { version: '1.15.3', ends: '2025-02-03' },
    { version: '1.12.17', ends: '2025-05-19' },
  ],
  manifest: { repository: 'cert-manager/cert-manager', asset: 'cert-manager.yaml' },
  namespace: 'cert-manager',
  deployment: 'cert-manager',
  names: /cert-manager/,
  variables: {
    cert_manager_controller_extra_args: setting(items(kind.text), [], 'More flags for its controller'),
    cert_manager_nodeselector: setting(kind.mapping, {}, 'Labels of its nodes'),
    cert_manager_tolerations: setting(tolerations, [], 'Taints that it tolerates'),
    cert_manager_affinity: setting(affinity, {}, 'Affinity of its pods'),
    cert_manager_dns_policy: setting(
      kind.oneOf('ClusterFirst', 'ClusterFirstWithHostNet', 'Default', 'None'),
      'ClusterFirst',
      "Its controller's `dnsPolicy`",
    ),
    cert_manager_dns_config: setting(kind.mapping, {}, "Its controller's `dnsConfig`"),
  },
  configure(settings, objects) {
    const pod = findObject<Workload>(objects, 'Deployment', 'cert-manager').spec.template.spec;
    const controller = pod.containers[0]!;
    if (settings.cert_manager_dns_policy !== 'ClusterFirst') pod.dnsPolicy = settings.cert_manager_dns_policy;
    if (Object.keys(settings.cert_manager_dns_config).length > 0) pod.dnsConfig = settings.cert_manager_dns_config;
    // The image of the pods that answer ACME challenges is named in a flag.
    const mirrored = (word: string): string =>
      word.replace(/(?<=^--acme-http01-solver-image=)[^/]+/, () => settings.quay_image_repo);
    controller.args = [...(controller.args ?? []).map(mirrored), ...settings.cert_manager_controller_extra_args];
    for (const deployment of objects.filter((object) => object.kind === 'Deployment'))
      place(
        deployment as Workload,
        settings.cert_manager_nodeselector,
        settings.cert_manager_tolerations,
        settings.cert_manager_affinity,
      );
    useRegistries(objects, settings);
    return objects;
  },
});
