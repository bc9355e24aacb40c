import { setting } from '../declare.js';
import * as kind from '../kinds.js';
import { findObject, inRegistry } from '../objects/edit.js';
import type { ConfigMap, Workload } from '../objects/types.js';
import { defineAddOn } from './add-on.js';

export const localPath = defineAddOn({
  label: 'the local-path provisioner',
  releases: [
    {
      version: '0.0.37',
      sums: { 'local-path-storage.yaml': '9781b39c24f3f651bd6d6e41b561e04e4904bbdb6d4f8c7a6009df3a702dcd65' },
    },
    {
      version: '0.0.32',
      sums: { 'local-path-storage.yaml': '1389a68e17a3035b7be0fdada9a9ecc7063cc2e5fee88fcbf9bfd87c0e30a38c' },
    },
  ],
  manifest: { repository: 'rancher/local-path-provisioner', path: 'deploy/local-path-storage.yaml' },
  namespace: 'local-path-storage',
  deployment: 'local-path-provisioner',
  names: /local-path/,
  hasStorageClass: true,
  variables: {
    local_path_provisioner_storage_class: setting(kind.dnsName, 'local-path', 'Name of its StorageClass'),
    local_path_provisioner_is_default_storageclass: setting(kind.flag, true, 'Make that class the default'),
    local_path_provisioner_reclaim_policy: setting(
      kind.oneOf('Delete', 'Retain'),
      'Delete',
      'Fate of a released volume',
    ),
    local_path_provisioner_claim_root: setting(kind.folder, '/opt/local-path-provisioner/', 'Folder of the volumes'),
    local_path_provisioner_helper_image_repo: setting(
      kind.repository,
      '{{ docker_image_repo }}/library/busybox',
      'Image that makes and removes them',
    ),
    local_path_provisioner_helper_image_tag: setting(kind.word, 'latest', 'Tag of that image'),
  },
  configure(settings, objects) {
    const storageClass = findObject(objects, 'StorageClass', 'local-path');
    const isDefault = String(settings.local_path_provisioner_is_default_storageclass);
    storageClass.metadata = {
      name: settings.local_path_provisioner_storage_class,
      annotations: { 'storageclass.kubernetes.io/is-default-class': isDefault },
    };
    storageClass.reclaimPolicy = settings.local_path_provisioner_reclaim_policy;

    const data = findObject<ConfigMap>(objects, 'ConfigMap', 'local-path-config').data!;
    const everyNode = {
      node: 'DEFAULT_PATH_FOR_NON_LISTED_NODES',
      paths: [settings.local_path_provisioner_claim_root],
    };
    data['config.json'] = JSON.stringify({ nodePathMap: [everyNode] }, null, 2);
    const helper = `${settings.local_path_provisioner_helper_image_repo}:${settings.local_path_provisioner_helper_image_tag}`;
    data['helperPod.yaml'] = data['helperPod.yaml']!.replace(/(?<=\bimage: ).*/, () => JSON.stringify(helper));

    // The publisher's image name has no registry.
    const container = findObject<Workload>(objects, 'Deployment', 'local-path-provisioner').spec.template.spec
      .containers[0]!;
    container.image = inRegistry(`docker.io/${container.image.replace(/^docker\.io\//, '')}`, settings);
    return objects;
  },
});
