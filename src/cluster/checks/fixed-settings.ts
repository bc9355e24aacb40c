// Settings that a running cluster is built on: new values would cut its pods off or orphan its certificates.
import { finding, type Finding } from '../../core/findings.js';
import { sh } from '../../transport/command.js';
import { podRanges, serviceRanges } from '../addresses/endpoints.js';
import { lines, readSections } from '../hosts/read.js';
import { yamlObject } from '../kubernetes/yaml.js';
import { KUBEADM_CONFIG_FILE } from '../layout.js';
import type { ClusterSpec } from '../spec/spec.js';
import type { LiveCheck } from './live.js';

interface Installed {
  certificatesDir: string;
  networking: { dnsDomain?: string; serviceSubnet?: string; podSubnet?: string };
}

const PLUGIN_FILES: Readonly<Record<string, string>> = {
  '10-calico.conflist': 'calico',
  '10-flannel.conflist': 'flannel',
  '10-bridge.conflist': 'bridge',
};

/** `kubeadmConfig` and `cniFiles` are what a control-plane host holds. */
export function changedFixedSettings(spec: ClusterSpec, kubeadmConfig: string, cniFiles: readonly string[]): Finding[] {
  const { settings, families } = spec;
  const document = kubeadmConfig.split(/^---$/m).find((text) => /^kind: ClusterConfiguration$/m.test(text));
  const { certificatesDir, networking = {} } = yamlObject<Installed>(document);
  const suffix = families[0] === 6 ? '_ipv6' : '';
  const plugins = cniFiles.flatMap((file) => PLUGIN_FILES[file] ?? []);
  const wantedPlugin = settings.kube_network_plugin;
  const leavesNetworkAlone = wantedPlugin === 'cni' || wantedPlugin === 'none' || plugins.includes(wantedPlugin);
  const pairs: [variable: string, running: string | undefined, wanted: string][] = [
    [`kube_service_addresses${suffix}`, networking.serviceSubnet, serviceRanges(spec).join(',')],
    [`kube_pods_subnet${suffix}`, networking.podSubnet, podRanges(spec).join(',')],
    ['dns_domain', networking.dnsDomain, settings.dns_domain],
    ['kube_cert_dir', certificatesDir, settings.kube_cert_dir],
    ['kube_network_plugin', leavesNetworkAlone ? undefined : plugins[0], wantedPlugin],
  ];
  return pairs
    .filter(([, running, wanted]) => running !== undefined && running !== wanted)
    .map(([variable, running, wanted]) =>
      finding({
        code: 'setting-fixed',
        message: `${variable} would change from ${running} to ${wanted}, which breaks a running cluster`,
        fix: `Set it back to ${running}, or build a new cluster.`,
        source: spec.source(variable),
      }),
    );
}

export const fixedSettings: LiveCheck = {
  name: 'fixed-settings',
  async run({ cluster, withKubernetes }) {
    const host = cluster.controlPlanes.find(({ survey: { installed } }) => installed.apiServer && installed.byTsprov);
    if (!host || !withKubernetes) return [];
    const found = await readSections(host.remote, {
      config: sh`cat ${KUBEADM_CONFIG_FILE}`,
      cni: sh`ls /etc/cni/net.d`,
    });
    return changedFixedSettings(cluster, found.config, lines(found.cni));
  },
};
