// Kubespray carries its manifests along, so an inventory for an offline site names no mirror for them.
import { finding } from '../../core/findings.js';
import { installedNetwork } from '../components/network/pod-network.js';
import { enabledAddOns } from '../spec/add-ons/index.js';
import type { VariablesOf } from '../spec/defaults.js';
import { listNames, type ClusterSpec } from '../spec/spec.js';
import { RELEASES, type ArtifactName } from '../spec/versions/releases.js';
import { chooseArtifact } from '../supply/supplies.js';
import type { Check } from './check.js';

export const manifestMirrors: Check<{ readonly spec: ClusterSpec; readonly variablesOf: VariablesOf }> = {
  name: 'manifest-mirrors',
  run({ spec, variablesOf }) {
    const [host] = spec.controlPlanes;
    const source = spec.source('kubelet_download_url');
    if (!host || source === null || spec.settings.tsprov_bundle !== undefined) return [];
    const isFromPublisher = (name: ArtifactName): boolean =>
      chooseArtifact(name, variablesOf, host, { architecture: 'amd64' }).url.startsWith(`${RELEASES[name].site}/`);
    const network = installedNetwork(spec);
    const direct = [...(network ? [network] : []), ...enabledAddOns(spec.settings)].filter(isFromPublisher);
    if (isFromPublisher('kubelet') || direct.length === 0) return [];
    return [
      finding({
        code: 'manifest-not-mirrored',
        severity: 'warning',
        message: `the programs come from a mirror, but the manifests of ${listNames(direct)} come from the internet`,
        fix: `If the controller cannot reach it, set ${listNames(direct.map((name) => RELEASES[name].variables.url))}, or use tsprov bundle.`,
        source,
      }),
    ];
  },
};
