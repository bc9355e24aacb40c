// The configuration of the API server's admission plugins.
import { posix } from 'node:path';
import type { PlannedHost } from '../../spec/addresses/plan.js';
import { KUBE_DIR } from '../../spec/layout.js';
import { yamlText } from '../../spec/objects/yaml.js';
import type { ClusterSettings } from '../../spec/variables.js';
import { minorRelease } from '../../spec/versions/compare.js';
import { modelPod } from './adopted-pods.js';
import type { ComponentOptions } from './mounted-file.js';

export const ADMISSION_FLAG = 'admission-control-config-file';
const FOLDER = `${KUBE_DIR}/admission-controls`;
const INDEX = 'admission-controls.yaml';

function podSecurity(settings: ClusterSettings): object {
  const levels = (['enforce', 'audit', 'warn'] as const).flatMap((mode) => [
    [mode, settings[`kube_pod_security_default_${mode}`]],
    [
      `${mode}-version`,
      settings[`kube_pod_security_default_${mode}_version`] ?? `v${minorRelease(settings.kube_version)}`,
    ],
  ]);
  return {
    apiVersion: 'pod-security.admission.config.k8s.io/v1',
    kind: 'PodSecurityConfiguration',
    ...(settings.kube_pod_security_use_default && {
      defaults: Object.fromEntries(levels) as object,
      exemptions: {
        usernames: settings.kube_pod_security_exemptions_usernames,
        runtimeClasses: settings.kube_pod_security_exemptions_runtime_class_names,
        namespaces: settings.kube_pod_security_exemptions_namespaces,
      },
    }),
  };
}

const PLUGINS = new Map<string, (settings: ClusterSettings) => object>([
  [
    'EventRateLimit',
    (settings) => ({
      apiVersion: 'eventratelimit.admission.k8s.io/v1alpha1',
      kind: 'Configuration',
      limits: Object.values(settings.kube_apiserver_admission_event_rate_limits).map(
        ({ cache_size: cacheSize, ...limit }) => ({ ...limit, cacheSize }),
      ),
    }),
  ],
  [
    'PodNodeSelector',
    (settings) => ({
      podNodeSelectorPluginConfig: {
        clusterDefaultNodeSelector:
          settings.kube_apiserver_admission_plugins_podnodeselector_default_node_selector ?? null,
      },
    }),
  ],
  ['PodSecurity', podSecurity],
  [
    'ResourceQuota',
    (settings) => ({
      apiVersion: 'apiserver.config.k8s.io/v1',
      kind: 'ResourceQuotaConfiguration',
      limitedResources: settings.kube_resource_quota_limited_resources,
    }),
  ],
]);

export function admission(settings: ClusterSettings, host: PlannedHost): ComponentOptions {
  // Kubespray mounts the folder over the pod's /etc/kubernetes, in which the other volumes need their mount points.
  const isOverlaid = modelPod(host, 'kube-apiserver')?.flags.get(ADMISSION_FLAG)?.[0] === `${KUBE_DIR}/${INDEX}`;
  const mountPath = isOverlaid ? KUBE_DIR : FOLDER;
  const plugins = (settings.kube_apiserver_enable_admission_plugins ?? [])
    .filter((name) => PLUGINS.has(name))
    .map((name) => ({ name, file: `${name.toLowerCase()}.yaml`, content: PLUGINS.get(name)!(settings) }));
  const index = {
    apiVersion: 'apiserver.config.k8s.io/v1',
    kind: 'AdmissionConfiguration',
    plugins: plugins.map(({ name, file }) => ({ name, path: posix.join(mountPath, file) })),
  };
  return {
    flags: { [ADMISSION_FLAG]: posix.join(mountPath, INDEX) },
    volumes: [
      {
        name: 'admission-control-configs',
        hostPath: FOLDER,
        mountPath,
        readOnly: !isOverlaid,
        pathType: 'DirectoryOrCreate',
      },
    ],
    files: [{ file: INDEX, content: index }, ...plugins].map(({ file, content }) => ({
      path: posix.join(FOLDER, file),
      content: yamlText(content),
      mode: '0640',
    })),
  };
}
