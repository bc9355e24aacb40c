// Variables of one feature that contradict each other, or lack a partner.
import { InputError } from '../../core/errors.js';
import { finding, type Finding } from '../../core/findings.js';
import { parseIpNetwork } from '../../values/ip.js';
import { ADMISSION_FLAG } from '../components/control-plane/admission.js';
import { auditRules } from '../components/control-plane/options.js';
import { runcOptions } from '../components/runtime/runtimes.js';
import { KUBELET_PORT } from '../spec/layout.js';
import { isOlderThan, namesOf, usesKubeProxy, type ClusterSpec } from '../spec/spec.js';
import type { ClusterSettings } from '../spec/variables.js';
import type { Check } from './check.js';

type Rule = readonly [
  variable: keyof ClusterSettings,
  isBroken: (settings: ClusterSettings) => boolean,
  problem: string,
  fix: string,
];

function hasAuditRules(settings: ClusterSettings): boolean {
  try {
    return Array.isArray(auditRules(settings));
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

function announcesUnknownPool({
  metallb_config: { address_pools = {}, layer2 = [], layer3 },
}: ClusterSettings): boolean {
  const byBgp = Object.values(layer3?.metallb_peers ?? {}).flatMap((peer) => peer.address_pool ?? []);
  return [...layer2, ...byBgp].some((pool) => !(pool in address_pools));
}

function passesFlag(settings: ClusterSettings, flag: string): boolean {
  return flag in settings.kube_kubeadm_apiserver_extra_args;
}

function lacksConfiguration(settings: ClusterSettings, plugin: string): boolean {
  return (
    (settings.kube_apiserver_enable_admission_plugins ?? []).includes(plugin) && !passesFlag(settings, ADMISSION_FLAG)
  );
}

function authorizers(settings: ClusterSettings): readonly unknown[] {
  if (!settings.kube_apiserver_use_authorization_config_file) return settings.authorization_modes ?? ['Node', 'RBAC'];
  return settings.kube_apiserver_authorization_config_authorizers.map(({ type }) => type);
}

/** The modes of an API server that is set up by flags, all of which tsprov writes. */
function modesByFlag(settings: ClusterSettings): readonly unknown[] | undefined {
  const isOwn = ['authorization-mode', 'authorization-webhook-config-file'].some((flag) => passesFlag(settings, flag));
  return isOwn || settings.kube_apiserver_use_authorization_config_file ? undefined : authorizers(settings);
}

const WEBHOOKS = [
  ['kube_webhook_token_auth', 'kube_webhook_token_auth_url', 'authentication-token-webhook-config-file'],
  ['kube_webhook_authorization', 'kube_webhook_authorization_url', 'authorization-webhook-config-file'],
  ['kubernetes_audit_webhook', 'audit_webhook_server_url', 'audit-webhook-config-file'],
] as const;

/** With each of these, the API server would not start, or would refuse the cluster's own programs. */
const ACCESS_RULES: readonly Rule[] = [
  [
    'kube_apiserver_enable_admission_plugins',
    (settings) =>
      lacksConfiguration(settings, 'EventRateLimit') &&
      Object.keys(settings.kube_apiserver_admission_event_rate_limits).length === 0,
    'has EventRateLimit, with which the API server starts only if it has limits',
    'Set kube_apiserver_admission_control_config_file: true and kube_apiserver_admission_event_rate_limits.',
  ],
  [
    'kube_apiserver_enable_admission_plugins',
    (settings) => lacksConfiguration(settings, 'ImagePolicyWebhook'),
    'has ImagePolicyWebhook, with which the API server starts only if it has a configuration',
    `Pass ${ADMISSION_FLAG} in kube_kubeadm_apiserver_extra_args, and mount its file with apiserver_extra_volumes.`,
  ],
  ...WEBHOOKS.map(([variable, url, flag]): Rule => [
    variable,
    (settings) => settings[variable] && !settings[url] && !passesFlag(settings, flag),
    'needs a URL',
    `Set ${url}.`,
  ]),
  ...(['authorization_modes', 'kube_apiserver_authorization_config_authorizers'] as const).map((variable): Rule => [
    variable,
    (settings) =>
      settings.kube_apiserver_use_authorization_config_file === (variable !== 'authorization_modes') &&
      !authorizers(settings).includes('AlwaysAllow') &&
      !['Node', 'RBAC'].every((mode) => authorizers(settings).includes(mode)),
    'lacks Node or RBAC, through which the kubelets and the controllers get their rights',
    'List both.',
  ]),
  [
    'authorization_modes',
    (settings) => modesByFlag(settings)?.includes('Webhook') === true && !settings.kube_webhook_authorization,
    'has Webhook, but no webhook is described',
    'Set kube_webhook_authorization: true and kube_webhook_authorization_url.',
  ],
  [
    'kube_webhook_authorization',
    (settings) => modesByFlag(settings)?.includes('Webhook') === false && settings.kube_webhook_authorization,
    'describes a webhook that is not among the authorizers',
    'Set authorization_modes: [Node, RBAC, Webhook].',
  ],
  ...(['authentication', 'authorization'] as const).map((subject): Rule => [
    `kube_apiserver_use_${subject}_config_file`,
    (settings) =>
      settings[`kube_apiserver_use_${subject}_config_file`] &&
      isOlderThan(settings, '1.30') &&
      !passesFlag(settings, `${subject}-config`),
    'needs Kubernetes 1.30',
    'Remove it, or set a newer kube_version.',
  ]),
];

const RULES: readonly Rule[] = [
  ...ACCESS_RULES,
  [
    'kube_oidc_auth',
    (settings) => settings.kube_oidc_auth && !(settings.kube_oidc_url && settings.kube_oidc_client_id),
    'needs a provider',
    'Set kube_oidc_url and kube_oidc_client_id.',
  ],
  [
    'audit_policy_custom_rules',
    (settings) => !hasAuditRules(settings),
    'is not a list of rules in YAML',
    'Write a block of text whose rules each start with "- level:".',
  ],
  [
    'kube_proxy_remove',
    (settings) =>
      settings.kube_proxy_remove &&
      !settings.cilium_kube_proxy_replacement &&
      !['cni', 'none'].includes(settings.kube_network_plugin),
    'leaves nothing that routes services',
    'Remove it, or use Cilium with cilium_kube_proxy_replacement: true.',
  ],
  [
    'kube_proxy_mode',
    (settings) => settings.kube_proxy_mode === 'nftables' && isOlderThan(settings, '1.31'),
    'is nftables, which needs Kubernetes 1.31',
    'Use iptables or ipvs.',
  ],
  [
    'dns_mode',
    (settings) => settings.dns_mode === 'manual' && !settings.manual_dns_server,
    'is manual, but no server is named',
    'Set manual_dns_server.',
  ],
  [
    'kube_vip_enabled',
    (settings) =>
      settings.kube_vip_enabled && !settings.kube_vip_controlplane_enabled && !settings.kube_vip_services_enabled,
    'leaves kube-vip nothing to do',
    'Set kube_vip_controlplane_enabled or kube_vip_services_enabled.',
  ],
  [
    'kube_vip_enabled',
    (settings) => settings.kube_vip_enabled && !settings.kube_vip_arp_enabled && !settings.kube_vip_bgp_enabled,
    'leaves kube-vip no way to announce an address, so it would exit at its start',
    'Set kube_vip_arp_enabled: true, or kube_vip_bgp_enabled: true.',
  ],
  [
    'kube_vip_controlplane_enabled',
    (settings) => settings.kube_vip_controlplane_enabled === true && !settings.kube_vip_address,
    'needs an address',
    'Set kube_vip_address.',
  ],
  [
    'kube_proxy_strict_arp',
    (settings) =>
      settings.kube_proxy_mode === 'ipvs' &&
      !settings.kube_proxy_strict_arp &&
      usesKubeProxy(settings) &&
      (settings.kube_vip_arp_enabled === true || (settings.metallb_config.layer2 ?? []).length > 0),
    'is off, so in IPVS mode every node answers for the addresses of kube-vip or MetalLB',
    'Set kube_proxy_strict_arp: true.',
  ],
  [
    'kubeadm_patches',
    (settings) => settings.kubeadm_patches.some(({ target }) => target === 'kubeletconfiguration'),
    "has a patch for the kubelet, whose configuration is not kubeadm's here",
    'Put its fields in kubelet_config_extra_args.',
  ],
  ...(['', '_ipv6'] as const).map((suffix): Rule => [
    `calico_pool_cidr${suffix}`,
    (settings) => {
      const pool = parseIpNetwork(settings[`calico_pool_cidr${suffix}`] ?? '');
      return pool !== undefined && !parseIpNetwork(settings[`kube_pods_subnet${suffix}`])!.contains(pool);
    },
    `is not within kube_pods_subnet${suffix}, which kube-proxy and the firewalls' rules take for the pods' range`,
    `Set kube_pods_subnet${suffix} to a range that holds it.`,
  ]),
  [
    'metrics_server_host_network',
    (settings) => settings.metrics_server_host_network && settings.metrics_server_container_port === KUBELET_PORT,
    "needs a port other than the kubelet's",
    'Set metrics_server_container_port: 4443.',
  ],
  ['metallb_config', announcesUnknownPool, 'announces a pool that it does not define', 'Add it to address_pools.'],
  [
    'cilium_encryption_enabled',
    (settings) => settings.cilium_encryption_enabled === true && settings.cilium_encryption_type !== 'wireguard',
    'would use IPsec, whose key tsprov does not keep',
    'Set cilium_encryption_type: wireguard.',
  ],
];

export const featuresAgree: Check<{ readonly spec: ClusterSpec }> = {
  name: 'features-agree',
  run: ({ spec }) =>
    RULES.filter(([, isBroken]) => isBroken(spec.settings)).map(([variable, , problem, fix]) =>
      finding({
        code: 'variable-invalid',
        variable,
        message: `${variable} ${problem}`,
        fix,
        source: spec.source(variable) ?? spec.source('kube_proxy_mode'),
      }),
    ),
};

/** The cluster's own pods are not spared. */
export const imagesCanBePulled: Check<{ readonly spec: ClusterSpec }> = {
  name: 'always-pull-images',
  run({ spec }) {
    const { settings } = spec;
    const variable = 'kube_apiserver_enable_admission_plugins';
    if (!settings[variable]?.includes('AlwaysPullImages') || settings.tsprov_bundle === undefined) return [];
    const message = `${variable} has AlwaysPullImages, so CoreDNS, kube-proxy and the pod network cannot use the bundle's images`;
    const fix = 'Make sure that the hosts reach a registry with those images, or remove that plugin.';
    return [
      finding({ code: 'variable-invalid', severity: 'warning', variable, message, fix, source: spec.source(variable) }),
    ];
  },
};

/** containerd runs no pod with one of these mistakes. */
export const runtimesAgree: Check<{ readonly spec: ClusterSpec }> = {
  name: 'runtimes-agree',
  run: ({ spec }) =>
    spec.nodes.flatMap((host) => {
      const { containerd_additional_runtimes: runtimes, containerd_default_runtime: usual } = host.settings;
      const names = ['runc', ...namesOf(runtimes)];
      const problem = (variable: string, message: string, fix: string): Finding =>
        finding({
          code: 'variable-invalid',
          variable,
          hosts: [host.name],
          message,
          fix,
          source: host.source(variable),
        });
      const twice = names.find((name, index) => names.indexOf(name) < index);
      if (twice)
        return problem(
          'containerd_additional_runtimes',
          `${host.name} would have two runtimes named ${twice}`,
          'Give each another name.',
        );
      if (runcOptions(host.settings).SystemdCgroup === false)
        return problem(
          'containerd_runc_runtime',
          "containerd_runc_runtime turns SystemdCgroup off, while the kubelet uses systemd's cgroups",
          'Set that option to true.',
        );
      if (names.includes(usual)) return [];
      return problem(
        'containerd_default_runtime',
        `containerd_default_runtime is ${usual}, which ${host.name} does not have`,
        'Add it to containerd_additional_runtimes.',
      );
    }),
};
