import type { ClusterSettings } from '../../spec/variables.js';
import { findObject } from '../network/manifest.js';
import type { ConfigMap, KubeObject, Workload } from '../objects.js';

export function configureLocalPath(settings: ClusterSettings, objects: KubeObject[]): KubeObject[] {
  const storageClass = findObject(objects, 'StorageClass', 'local-path');
  const isDefault = String(settings.local_path_provisioner_is_default_storageclass);
  storageClass.metadata = {
    name: settings.local_path_provisioner_storage_class,
    annotations: { 'storageclass.kubernetes.io/is-default-class': isDefault },
  };
  storageClass.reclaimPolicy = settings.local_path_provisioner_reclaim_policy;

  const data = findObject<ConfigMap>(objects, 'ConfigMap', 'local-path-config').data!;
  const everyNode = { node: 'DEFAULT_PATH_FOR_NON_LISTED_NODES', paths: [settings.local_path_provisioner_claim_root] };
  data['config.json'] = JSON.stringify({ nodePathMap: [everyNode] }, null, 2);
  const helper = `${settings.local_path_provisioner_helper_image_repo}:${settings.local_path_provisioner_helper_image_tag}`;
  data['helperPod.yaml'] = data['helperPod.yaml']!.replace(/(?<=\bimage: ).*/, () => JSON.stringify(helper));

  // The publisher's image name has no registry.
  const container = findObject<Workload>(objects, 'Deployment', 'local-path-provisioner').spec.template.spec
    .containers[0]!;
  container.image = `${settings.docker_image_repo}/${container.image.replace(/^docker\.io\//, '')}`;
  return objects;
}
