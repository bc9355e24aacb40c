// Which variables count only while a feature is on.
import { ADD_ON_NAMES } from '../add-ons/index.js';
import type { ClusterSettings } from '../variables.js';

type Switch = readonly [variables: RegExp, name: keyof ClusterSettings, on: string | true];

const SWITCHES: readonly Switch[] = [
  [/^(calico_|typha_|nat_outgoing|peer_with_|global_as_num$|ipip|policy_controller_)/, 'kube_network_plugin', 'calico'],
  [/^enable_network_policy$/, 'kube_network_plugin', 'calico'],
  [/^flannel_/, 'kube_network_plugin', 'flannel'],
  [/^cilium_/, 'kube_network_plugin', 'cilium'],
  [/^kube_vip_/, 'kube_vip_enabled', true],
  [/^nodelocaldns_/, 'enable_nodelocaldns', true],
  [/^kube_oidc_/, 'kube_oidc_auth', true],
  [/^audit_(log|policy)_/, 'kubernetes_audit', true],
  [/^kube_encrypt/, 'kube_encrypt_secret_data', true],
  ...ADD_ON_NAMES.map((name): Switch => [new RegExp(`^${name}_`), `${name}_enabled`, true]),
];

// Asked for each variable of each host.
const switchOf = new Map<string, Switch | undefined>();

/** Why nothing reads the variable, if its feature is known to be off. */
export function unusedBecause(name: string, settings: Partial<ClusterSettings>): string | undefined {
  if (!switchOf.has(name))
    switchOf.set(
      name,
      SWITCHES.find(([variables]) => variables.test(name)),
    );
  const [, governor, on] = switchOf.get(name) ?? [];
  if (governor === undefined || governor === name || (settings[governor] ?? on) === on) return undefined;
  return `It counts only with ${governor}: ${String(on)}.`;
}
