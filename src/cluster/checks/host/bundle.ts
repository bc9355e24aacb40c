import { findingsOf } from '../../../core/errors.js';
import { finding, type Finding } from '../../../core/findings.js';
import { neededImages } from '../../components/images.js';
import type { Cluster, ClusterHost } from '../../hosts/cluster.js';
import { missingPackages } from '../../hosts/needs.js';
import { chosen } from '../../spec/spec.js';
import type { Bundle } from '../../supply/bundle/bundle.js';
import { architectureOf } from '../../supply/supplies.js';
import type { LiveCheck, LiveSubject } from '../live.js';

async function lackingImages({ cluster, supplies }: LiveSubject, bundle: Bundle): Promise<Finding[]> {
  if (!architectureOf(cluster.controlPlanes[0]?.survey.machine ?? '')) return [];
  return bundle.lackingImages(await neededImages(cluster, supplies), cluster.nodes);
}

function lackingPackages(cluster: Cluster, host: ClusterHost): Finding[] {
  const packages = missingPackages(cluster, host).join(', ');
  if (!packages) return [];
  return [
    finding({
      code: 'packages-not-bundled',
      hosts: [host.name],
      message: `${host.name} lacks ${packages}, and a bundle holds no system packages`,
      fix: `Install ${packages} there. If it reaches a package mirror, add packages-not-bundled to tsprov_waive.`,
    }),
  ];
}

/** The artifact check has each program and manifest looked up in the bundle. This covers the rest. */
export const bundleCheck: LiveCheck = {
  name: 'bundle',
  async run(subject) {
    const { cluster, supplies, purpose, withKubernetes } = subject;
    const { bundle } = supplies;
    if (!bundle || purpose !== 'preflight') return [];
    const damage = await bundle.damage(cluster.signal);
    if (!withKubernetes) return damage;
    const images = await lackingImages(subject, bundle).catch(findingsOf);
    return [...damage, ...images, ...chosen(cluster.nodes).flatMap((host) => lackingPackages(cluster, host))];
  },
};
