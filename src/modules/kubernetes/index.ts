import type { ModuleLoaders } from '../../engine/module.js';

export const kubernetesModules: ModuleLoaders = {
  'kubernetes.core.helm': async () => (await import('./helm.js')).helmModule,
  'kubernetes.core.k8s': async () => (await import('./k8s.js')).k8sModule,
  'kubernetes.core.k8s_info': async () => (await import('./k8s-info.js')).k8sInfoModule,
};
