// The kubelet ignores a field that it does not have, and says so only in its log.
import { finding, type Finding } from '../../core/findings.js';
import { nearestName } from '../../core/nearest.js';
import type { Json } from '../../values/plain.js';
import { isOlderThan, type ClusterSpec } from '../spec/spec.js';
import { words } from '../spec/support/section.js';
import { isOlder, minorRelease } from '../spec/versions/compare.js';
import { DEFAULT_KUBERNETES } from '../spec/versions/lookup.js';
import { withoutRepeats } from './check.js';

/** KubeletConfiguration v1beta1, by the release that added each field. One without listed parts may hold anything. */
const ADDED: Readonly<Record<string, string>> = {
  '1.27': `
    address allowedUnsafeSysctls apiVersion authentication authentication.anonymous authentication.anonymous.enabled
    authentication.webhook authentication.webhook.cacheTTL authentication.webhook.enabled authentication.x509
    authentication.x509.clientCAFile authorization authorization.mode authorization.webhook
    authorization.webhook.cacheAuthorizedTTL authorization.webhook.cacheUnauthorizedTTL cgroupDriver cgroupRoot
    cgroupsPerQOS clusterDNS clusterDomain configMapAndSecretChangeDetectionStrategy containerLogMaxFiles
    containerLogMaxSize containerRuntimeEndpoint contentType cpuCFSQuota cpuCFSQuotaPeriod cpuManagerPolicy
    cpuManagerPolicyOptions cpuManagerReconcilePeriod enableContentionProfiling enableControllerAttachDetach
    enableDebugFlagsHandler enableDebuggingHandlers enableProfilingHandler enableServer enableSystemLogHandler
    enableSystemLogQuery enforceNodeAllocatable eventBurst eventRecordQPS evictionHard evictionMaxPodGracePeriod
    evictionMinimumReclaim evictionPressureTransitionPeriod evictionSoft evictionSoftGracePeriod failSwapOn
    featureGates fileCheckFrequency hairpinMode healthzBindAddress healthzPort httpCheckFrequency
    imageGCHighThresholdPercent imageGCLowThresholdPercent imageMinimumGCAge imageServiceEndpoint iptablesDropBit
    iptablesMasqueradeBit kernelMemcgNotification kind kubeAPIBurst kubeAPIQPS kubeReserved kubeReservedCgroup
    kubeletCgroups localStorageCapacityIsolation logging makeIPTablesUtilChains maxOpenFiles maxParallelImagePulls
    maxPods memoryManagerPolicy memorySwap memorySwap.swapBehavior memoryThrottlingFactor nodeLeaseDurationSeconds
    nodeStatusMaxImages nodeStatusReportFrequency nodeStatusUpdateFrequency oomScoreAdj podCIDR podPidsLimit
    podsPerCore port protectKernelDefaults providerID qosReserved readOnlyPort registerNode registerWithTaints
    registryBurst registryPullQPS reservedMemory reservedSystemCPUs resolvConf rotateCertificates runOnce
    runtimeRequestTimeout seccompDefault serializeImagePulls serverTLSBootstrap showHiddenMetricsForVersion
    shutdownGracePeriod shutdownGracePeriodByPodPriority shutdownGracePeriodCriticalPods staticPodPath staticPodURL
    staticPodURLHeader streamingConnectionIdleTimeout syncFrequency systemCgroups systemReserved systemReservedCgroup
    tlsCertFile tlsCipherSuites tlsMinVersion tlsPrivateKeyFile topologyManagerPolicy topologyManagerPolicyOptions
    topologyManagerScope tracing volumePluginDir volumeStatsAggPeriod
  `,
  '1.29': 'imageMaximumGCAge',
  '1.30': 'containerLogMaxWorkers containerLogMonitorInterval podLogsDir',
  '1.31': 'failCgroupV1',
  '1.32': 'crashLoopBackOff crashLoopBackOff.maxContainerRestartPeriod singleProcessOOMKill',
  '1.33': `
    imagePullCredentialsVerificationPolicy mergeDefaultEvictionSettings preloadedImagesVerificationAllowlist
    userNamespaces userNamespaces.idsPerPod
  `,
  '1.36': 'memoryReservationPolicy tlsCurvePreferences',
};

const RELEASE_OF: ReadonlyMap<string, string> = new Map(
  Object.entries(ADDED).flatMap(([release, paths]) => words(paths).map((path) => [path, release] as const)),
);
const STRUCTURES = new Set(Array.from(RELEASE_OF.keys(), (path) => path.replace(/\w+$/, '')));

function pathsIn(value: Json, parent: string = ''): string[] {
  if (!STRUCTURES.has(parent) || value === null || typeof value !== 'object' || Array.isArray(value)) return [];
  return Object.entries(value).flatMap(([name, part]) => [parent + name, ...pathsIn(part, `${parent}${name}.`)]);
}

function objection(path: string, { settings }: ClusterSpec): { which: string; fix: string } | undefined {
  const release = RELEASE_OF.get(path);
  if (release) {
    if (!isOlderThan(settings, release)) return undefined;
    return { which: `ignores before Kubernetes ${release}`, fix: 'Take it out until the cluster is upgraded.' };
  }
  const meant = nearestName(path, RELEASE_OF.keys());
  const mayBeNew = isOlder(minorRelease(DEFAULT_KUBERNETES), minorRelease(settings.kube_version));
  if (!meant && mayBeNew) return undefined;
  return { which: 'does not have, and ignores', fix: meant ? `Did you mean ${meant}?` : 'Take it out.' };
}

export function unknownKubeletFields(spec: ClusterSpec): Finding[] {
  const found = spec.nodes.flatMap((host) =>
    (['kubelet_config_extra_args', 'kubelet_node_config_extra_args'] as const).flatMap((variable) =>
      pathsIn(host.settings[variable]).flatMap((path) => {
        const wrong = objection(path, spec);
        if (!wrong) return [];
        return finding({
          code: 'kubelet-field-unknown',
          severity: 'warning',
          message: `${variable} has ${path}, a field that the kubelet ${wrong.which}`,
          fix: wrong.fix,
          source: host.source(variable),
        });
      }),
    ),
  );
  return withoutRepeats(found);
}
