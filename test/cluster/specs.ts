import assert from 'node:assert/strict';
import { join } from 'node:path';
import { planAddresses, type PlannedCluster } from '../../src/cluster/spec/addresses/plan.js';
import { KUBESPRAY_FILES, type AdoptedFiles } from '../../src/cluster/spec/adoption.js';
import { NOTHING_KEPT } from '../../src/cluster/spec/kept.js';
import { SettingsReader } from '../../src/cluster/spec/settings-reader.js';
import { withHosts, type ClusterSpec, type HostSpec } from '../../src/cluster/spec/spec.js';
import {
  clusterVariables,
  hostVariables,
  type ClusterSettings,
  type HostSettings,
} from '../../src/cluster/spec/variables.js';
import { withCluster } from '../../src/operations/open-cluster.js';
import { scratchFiles } from '../support/scratch-files.js';

const nothingSet = { get: () => undefined, origin: () => undefined, names: () => [] };
const defaults = new SettingsReader('', nothingSet, () => {});

/** A host that has every role unless told otherwise. */
export function hostSpec(
  name: string,
  settings: Partial<HostSettings> = {},
  changes: Partial<HostSpec> = {},
): HostSpec {
  return {
    name,
    nodeName: name,
    ...{ isEtcd: true, isControlPlane: true, isWorker: true, isNode: true },
    ssh: { address: name, variable: undefined },
    settings: { ...defaults.read(hostVariables), ...settings },
    kept: NOTHING_KEPT,
    source: () => null,
    ...changes,
  };
}

/** What is read from a host of kubespray's that has only these files. */
export function adoptedFiles(files: Partial<AdoptedFiles> = {}): AdoptedFiles {
  const outputs = ['cniFiles', 'balancerNames', 'apiCertificate', 'encryption', 'versions', 'programs', 'edits'];
  const nothing = Object.fromEntries([...Object.keys(KUBESPRAY_FILES), ...outputs].map((name) => [name, '']));
  return { ...nothing, ...files } as AdoptedFiles;
}

/** The spec of a valid inventory with these variables, whose one host has every role. */
export async function specFrom(variables: object): Promise<ClusterSpec> {
  const folder = scratchFiles({
    'hosts.ini': '[kube_control_plane]\na\n[etcd]\na\n[kube_node]\na\n',
    'group_vars/all.json': JSON.stringify(variables),
  });
  let found: ClusterSpec | undefined;
  const { findings } = await withCluster({ inventory: [join(folder, 'hosts.ini')] }, {}, async ({ spec }) => {
    found = spec;
  });
  assert.deepEqual(findings, []);
  return found!;
}

export function plannedCluster(
  hosts: readonly HostSpec[],
  settings: Partial<ClusterSettings> = {},
  families: ClusterSpec['families'] = [4],
): PlannedCluster {
  const planned = hosts.map((host, index) => ({
    ...host,
    addresses: planAddresses(host, families, (family) => (family === 4 ? `10.9.9.${index + 1}` : `fd09::${index + 1}`)),
  }));
  return withHosts(
    {
      settings: { ...defaults.read(clusterVariables), ...settings },
      families,
      source: () => null,
      isStated: (name) => name in settings,
    },
    planned,
  );
}
