import type { ClusterSettings } from '../../spec/variables.js';
import { findObject, useRegistries } from '../network/manifest.js';
import type { KubeObject, Workload } from '../objects.js';
import { place } from './edit.js';

export function configureCertManager(settings: ClusterSettings, objects: KubeObject[]): KubeObject[] {
  const controller = findObject<Workload>(objects, 'Deployment', 'cert-manager').spec.template.spec.containers[0]!;
  // The image of the pods that answer ACME challenges is named in a flag.
  const mirrored = (word: string): string =>
    word.replace(/(?<=^--acme-http01-solver-image=)[^/]+/, () => settings.quay_image_repo);
  controller.args = [...(controller.args ?? []).map(mirrored), ...settings.cert_manager_controller_extra_args];
  for (const deployment of objects.filter(({ kind }) => kind === 'Deployment'))
    place(deployment as Workload, settings.cert_manager_nodeselector, settings.cert_manager_tolerations);
  useRegistries(objects, settings);
  return objects;
}
