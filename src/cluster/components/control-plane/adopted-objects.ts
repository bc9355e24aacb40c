// kube-proxy and kubeadm's objects in an adopted cluster. They are edited, never made anew.
import { randomUUID } from 'node:crypto';
import type { Change, Step } from '../../hosts/change.js';
import type { Cluster } from '../../hosts/cluster.js';
import { readFiles } from '../../hosts/read.js';
import { withApi, type KubeClient } from '../../kube-api/client.js';
import { CONFIG_MAPS, PROXY_DAEMON_SET } from '../../kube-api/paths.js';
import {
  controlPlaneEndpoint,
  etcdClientUrl,
  hostPort,
  httpsUrl,
  isUsableApiUrl,
} from '../../spec/addresses/endpoints.js';
import { apiServerAccess } from '../../spec/addresses/endpoints.js';
import type { PlannedCluster } from '../../spec/addresses/plan.js';
import { withField } from '../../spec/declare.js';
import { editsText, nextEdits, parseEdits, withoutEdits } from '../../spec/edits.js';
import type { JsonObject } from '../../spec/kinds.js';
import { differingNames, haveSameItems } from '../../spec/meaning.js';
import type { ConfigMap, Workload } from '../../spec/objects/types.js';
import { yamlObject, yamlText } from '../../spec/objects/yaml.js';
import { isOlderThan, listNames } from '../../spec/spec.js';
import { ADMINS_BINDING, ADMINS_GROUP, bind, isBound } from './bindings.js';
import { CLUSTER_INFO_STEP, mendedClusterInfo, publishClusterInfo, withServer } from './cluster-info.js';
import { statedProxyFields } from './kubeadm-config.js';
import { PROXY_TRIAL, kubeProxyRestart } from './kube-proxy.js';

/** The pods have the ConfigMap's settings once their template has the same value. */
const EDIT_ANNOTATION = 'tsprov/edit';
const RECORD_ANNOTATION = 'tsprov/edits';

interface Edit {
  readonly step: Step;
  send(api: KubeClient): Promise<unknown>;
}

/** kube-proxy's settings, and the record of what the inventory changes in them. Both are written in one request. */
export function wantedProxyFields(
  cluster: PlannedCluster,
  running: JsonObject,
  record: string | undefined,
): { fields: JsonObject; record: string } {
  const recorded = parseEdits(record, `the annotation ${RECORD_ANNOTATION} of the ConfigMap kube-proxy`)['config.conf'];
  const before = withoutEdits(running, recorded);
  const after = statedProxyFields(cluster, before);
  return { fields: after, record: editsText({ 'config.conf': nextEdits({ before, after }) }) };
}

async function proxyEdits(cluster: Cluster, api: KubeClient): Promise<Edit[]> {
  const path = `${CONFIG_MAPS}/kube-proxy`;
  const [configMap, daemonSet] = await Promise.all([api.get<ConfigMap>(path), api.get<Workload>(PROXY_DAEMON_SET)]);
  if (!configMap || !daemonSet) return [];
  const { 'config.conf': text, 'kubeconfig.conf': kubeconfig = '' } = configMap.data ?? {};
  const running = yamlObject<JsonObject>(text) as JsonObject;
  const { fields: wanted, record } = wantedProxyFields(
    cluster,
    running,
    configMap.metadata.annotations?.[RECORD_ANNOTATION],
  );
  const data = {
    'config.conf': yamlText(wanted),
    'kubeconfig.conf': withServer(kubeconfig, (url) =>
      isUsableApiUrl(cluster, url) ? url : httpsUrl(controlPlaneEndpoint(cluster)),
    ),
  };
  const fields = [...differingNames(running, wanted), ...(data['kubeconfig.conf'] === kubeconfig ? [] : ['server'])];
  const { metadata, spec } = daemonSet.spec.template;
  const [container] = spec.containers;
  const image = `${cluster.settings.kube_image_repo}/kube-proxy:v${cluster.settings.kube_version}`;
  const edit = fields.length > 0 ? randomUUID() : configMap.metadata.annotations?.[EDIT_ANNOTATION];
  if (container!.image === image && edit === metadata?.annotations?.[EDIT_ANNOTATION]) return [];
  const reason =
    container!.image === image ? `${listNames(fields) || 'its settings'} changed` : `its image becomes ${image}`;
  const annotated = { annotations: { [EDIT_ANNOTATION]: edit ?? null } };
  const template = { metadata: annotated, spec: { containers: spec.containers.with(0, { ...container!, image }) } };
  async function send(target: KubeClient): Promise<void> {
    const annotations = { ...annotated.annotations, [RECORD_ANNOTATION]: record || null };
    if (fields.length > 0) await target.patch(path, { metadata: { annotations }, data });
    await target.patch(PROXY_DAEMON_SET, { spec: { ...PROXY_TRIAL, template } });
  }
  return [{ step: kubeProxyRestart(reason), send }];
}

/** kubeadm reads this when kubespray has it join or upgrade a node. */
async function configurationEdits(cluster: Cluster, api: KubeClient): Promise<Edit[]> {
  const path = `${CONFIG_MAPS}/kubeadm-config`;
  const text = (await api.get<ConfigMap>(path))?.data?.ClusterConfiguration;
  if (!text) return [];
  const running = yamlObject<JsonObject>(text) as JsonObject;
  const { etcd, controlPlaneEndpoint: endpoint } = running as {
    etcd?: { external?: { endpoints?: string[] } };
    controlPlaneEndpoint?: string;
  };
  const endpoints = cluster.etcdHosts.map(etcdClientUrl);
  let wanted: JsonObject = { ...running, kubernetesVersion: `v${cluster.settings.kube_version}` };
  if (etcd?.external && !haveSameItems(etcd.external.endpoints?.join(), endpoints.join()))
    wanted = withField(wanted, ['etcd', 'external', 'endpoints'], endpoints);
  if (endpoint && !isUsableApiUrl(cluster, `https://${endpoint}`))
    wanted = { ...wanted, controlPlaneEndpoint: hostPort(apiServerAccess(cluster, cluster.controlPlanes[0]!)) };
  const fields = differingNames(running, wanted);
  const send: Edit['send'] = (target) => target.patch(path, { data: { ClusterConfiguration: yamlText(wanted) } });
  return fields.length > 0 ? [{ step: `update ${listNames(fields)} in kubeadm's configuration`, send }] : [];
}

/** A node that kubeadm joins learns the CA and the API's address from this. */
async function discoveryEdits(cluster: Cluster, api: KubeClient): Promise<Edit[]> {
  const host = cluster.controlPlanes.find(({ name }) => name === api.hostName)!;
  const authorityFile = `${cluster.settings.kube_cert_dir}/ca.crt`;
  const authority = (await readFiles(host.remote, [authorityFile])).get(authorityFile);
  const send: Edit['send'] = (target) => publishClusterInfo(cluster, target, authority);
  return (await mendedClusterInfo(cluster, api, authority)) ? [{ step: CLUSTER_INFO_STEP, send }] : [];
}

/** A cluster from before 1.29 lacks the binding that later admin certificates count on. */
async function bindingEdits(cluster: Cluster, api: KubeClient): Promise<Edit[]> {
  if (isOlderThan(cluster.settings, '1.29') || (await isBound(api, ADMINS_BINDING))) return [];
  return [{ step: `give the group ${ADMINS_GROUP} its role`, send: (target) => bind(target, ADMINS_BINDING) }];
}

export async function inspectAdoptedObjects(cluster: Cluster): Promise<Change> {
  const finders = [bindingEdits, configurationEdits, discoveryEdits, proxyEdits];
  const edits = await withApi(cluster, async (api) =>
    (await Promise.all(finders.map((find) => find(cluster, api)))).flat(),
  );
  return {
    steps: edits.map(({ step }) => step),
    apply: (target) =>
      withApi(target, async (api) => {
        for (const edit of edits) await edit.send(api);
      }),
  };
}
