// Flags and feature gates of the inventory at which the wanted Kubernetes would exit.
import { finding, type Finding } from '../../core/findings.js';
import { removedIn } from '../components/kubelet/removed-gates.js';
import type { JsonObject } from '../spec/kinds.js';
import type { ClusterSpec, HostSpec } from '../spec/spec.js';

/** By variable. */
type Stated = Readonly<Record<string, readonly string[]>>;

function ofCluster({ settings }: ClusterSpec): Stated {
  const lists = (['kube', 'kube_apiserver', 'kube_controller', 'kube_scheduler', 'kube_proxy'] as const).map((part) => {
    const name = `${part}_feature_gates` as const;
    return [name, settings[name]] as const;
  });
  const flags = (['apiserver', 'controller', 'scheduler'] as const).map((part) => {
    const name = `kube_kubeadm_${part}_extra_args` as const;
    return [name, settings[name]['feature-gates']?.split(',') ?? []] as const;
  });
  return Object.fromEntries([...lists, ...flags]);
}

function ofHost({ settings }: HostSpec): Stated {
  const inFlags = (flags: readonly string[]): string[] =>
    flags.flatMap((flag) => /^--feature-gates[= ](.*)/.exec(flag)?.[1]?.split(',') ?? flag);
  const inFields = ({ featureGates }: JsonObject): string[] => Object.keys(featureGates ?? {});
  return {
    kubelet_feature_gates: settings.kubelet_feature_gates,
    kubelet_custom_flags: inFlags(settings.kubelet_custom_flags),
    kubelet_node_custom_flags: inFlags(settings.kubelet_node_custom_flags),
    kubelet_config_extra_args: inFields(settings.kubelet_config_extra_args),
    kubelet_node_config_extra_args: inFields(settings.kubelet_node_config_extra_args),
  };
}

export function removedSettings(spec: ClusterSpec): Finding[] {
  const report = (stated: Stated, place: ClusterSpec | HostSpec): Finding[] =>
    Object.entries(stated).flatMap(([variable, entries]) =>
      entries.flatMap((entry) => {
        const release = removedIn(spec.settings, entry);
        if (!release) return [];
        const message = `${variable} has ${entry.split(/[= ]/)[0]}, which Kubernetes ${release} has removed`;
        return finding({
          code: 'variable-invalid',
          variable,
          message,
          fix: 'Take it out.',
          source: place.source(variable),
        });
      }),
    );
  const found = [...report(ofCluster(spec), spec), ...spec.nodes.flatMap((host) => report(ofHost(host), host))];
  // Hosts share their groups' lines.
  return [...new Map(found.map((each) => [JSON.stringify(each), each])).values()];
}
