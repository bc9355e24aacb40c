import { script, sh } from '../../../transport/command.js';
import { fileDiff } from '../../hosts/change.js';
import type { Cluster, ClusterHost, WritableHost } from '../../hosts/cluster.js';
import { readFiles } from '../../hosts/read.js';
import { mustRun, writeFiles } from '../../hosts/write.js';
import { usesLocalProxy } from '../../spec/addresses/endpoints.js';
import { KUBESPRAY_FILES } from '../../spec/adoption.js';
import { API_PROXY_MANIFEST, STATE_DIR } from '../../spec/layout.js';
import { answersAtApiPort } from '../control-plane/api-port.js';
import { noteReplacement, podPart, whyReplaced } from '../kubelet/pod-part.js';
import type { PartWork } from '../part.js';
import { fateOfApiProxy } from './adopted.js';
import { API_PROXIES, apiProxyFiles, NGINX_HEADING } from './files.js';
import { hastenReplacement } from '../kubelet/hasten.js';

const POD = { key: 'api-proxy', names: ['nginx-proxy', 'haproxy'] } as const;

const NGINX_FILE = API_PROXIES.nginx.configuration;
const SET_ASIDE_OTHER_NGINX = sh`if [ -f ${NGINX_FILE} ] && ! grep -qF ${NGINX_HEADING} ${NGINX_FILE}; then
    mkdir -p ${STATE_DIR}/original/etc/nginx && cp -a ${NGINX_FILE} ${STATE_DIR}/original/etc/nginx || exit
  fi`;

async function inspect(cluster: Cluster, host: ClusterHost): Promise<PartWork> {
  const fate = fateOfApiProxy(cluster, host);
  if (fate === 'kept') return { phase: 'running', restarts: [], restart: () => Promise.resolve() };
  const files = apiProxyFiles(cluster);
  const [configuration, manifest] = files;
  const found = await readFiles(host.remote, [configuration.path, manifest.path, KUBESPRAY_FILES.haproxyPod]);
  const installed = found.get(KUBESPRAY_FILES.haproxyPod) ?? found.get(manifest.path);
  const reason = installed && whyReplaced(installed, manifest.content, 'the API servers changed');
  const outdated = installed && !reason ? [configuration] : files;
  const due = outdated.filter(({ path, content }) => found.get(path) !== content);
  const write = async (target: WritableHost): Promise<void> => {
    if (fate === 'none' && configuration.path === NGINX_FILE)
      await mustRun(target, "set aside another nginx's configuration", SET_ASIDE_OTHER_NGINX);
    await writeFiles(target, due);
  };
  return {
    phase: installed ? 'running' : 'absent',
    restarts: reason ? [{ what: 'the API proxy', reason }] : [],
    update: installed && !reason && due.length > 0 ? `rewrite ${configuration.path} on ${host.name}` : undefined,
    diffs: due.map(({ path, content }) => fileDiff(host.name, path, found.get(path), content)),
    applyUpdate: write,
    async restart(_, target) {
      if (installed && !reason) return write(target);
      const prepare = script([noteReplacement(POD), sh`rm -f ${KUBESPRAY_FILES.haproxyPod}`]);
      await mustRun(target, 'note the API proxy that is replaced', prepare);
      await write(target);
      if (installed)
        await hastenReplacement(target, [
          [API_PROXIES[cluster.settings.loadbalancer_apiserver_type].pod, manifest.path],
        ]);
    },
  };
}

export const apiProxyPart = podPart({
  ...POD,
  label: 'the API proxy',
  wantedName: ({ settings }) => API_PROXIES[settings.loadbalancer_apiserver_type].pod,
  runsOn: (cluster, host) => usesLocalProxy(cluster) && !host.isControlPlane,
  settingsFiles: ({ settings }) => [
    API_PROXIES[settings.loadbalancer_apiserver_type].configuration,
    API_PROXY_MANIFEST,
    KUBESPRAY_FILES.haproxyPod,
  ],
  inspect,
  // Without its proxy a worker has no API, although its kubelet looks healthy.
  problem: async (cluster, host) =>
    (await answersAtApiPort(cluster, host)) ? undefined : 'the API proxy does not answer',
});
