import assert from 'node:assert/strict';
import fc from 'fast-check';
import { wantedProxyFields } from '../../../src/cluster/components/control-plane/adopted-objects.js';
import { manifestDifference } from '../../../src/cluster/components/control-plane/adopted.js';
import { clusterConfiguration } from '../../../src/cluster/components/control-plane/kubeadm-config.js';
import { etcdEnvironment, outdatedSettings } from '../../../src/cluster/components/etcd/configuration.js';
import { adoptedKubeletFiles } from '../../../src/cluster/components/kubelet/adopted.js';
import { parseStaticPod } from '../../../src/cluster/components/kubelet/static-pod.js';
import { adoptedContainerdFiles } from '../../../src/cluster/components/runtime/adopted.js';
import { parseAssignments } from '../../../src/cluster/hosts/read.js';
import { environmentFile } from '../../../src/cluster/hosts/write.js';
import { KUBESPRAY_FILES, type AdoptedFiles } from '../../../src/cluster/spec/adoption.js';
import { editsText, nextEdits, parseEdits, withoutEdits } from '../../../src/cluster/spec/edits.js';
import { meansTheSame } from '../../../src/cluster/spec/meaning.js';
import { recordOfEdits, uneditedFiles } from '../../../src/cluster/takeover/edits.js';
import { adoptedFiles, hostSpec, plannedCluster } from '../specs.js';

const INITIAL = { members: '', state: 'new' } as const;
const PLANNED = ['advertise-address=10.9.9.1', 'etcd-servers=https://10.9.9.1:2379'];

function apiServer(
  flags: string[],
  volumes: { name: string; hostPath: string; mountPath: string; pathType?: string }[],
) {
  const container = {
    image: `registry.k8s.io/kube-apiserver:v${plannedCluster([hostSpec('a')]).settings.kube_version}`,
    command: ['kube-apiserver', ...[...PLANNED, ...flags].map((flag) => `--${flag}`)],
    volumeMounts: volumes.map(({ name, mountPath, readOnly }) => ({ name, mountPath, readOnly })),
  };
  const sources = volumes.map(({ name, hostPath: path, pathType: type }) => ({ name, hostPath: { path, type } }));
  return JSON.stringify({ spec: { containers: [container], volumes: sources } });
}

const THEIRS = adoptedFiles({
  etcd: environmentFile([
    ...etcdEnvironment(plannedCluster([hostSpec('a')]).hosts[0], 'a', INITIAL),
    ['ETCD_MAX_WALS', '5'],
  ]),
  kubelet: 'address: 10.9.9.1\npodPidsLimit: -1\nkubeReserved: {cpu: 200m, pid: "1"}\n',
  kubeletFlags:
    'KUBELET_ARGS="--v=2 --config=/etc/kubernetes/kubelet-config.yaml --kubeconfig=/etc/kubernetes/kubelet.conf --hostname-override=a --node-ip=10.9.9.1"\n',
  containerd: 'version = 3\n[plugins."io.containerd.cri.v1.runtime"]\nenable_selinux = false\n',
  containerdUnit: '[Service]\nLimitNOFILE=9\n',
  containerSpec: '{"process": {"rlimits": [{"type": "RLIMIT_NOFILE", "hard": 5, "soft": 5}]}}',
  'kube-apiserver': apiServer(['event-ttl=1h0m0s', 'oidc-client-id=c'], []),
});

/** What a run leaves on the host, and the files that it wrote. A killed one gets only as far as the record. */
function applied(own: AdoptedFiles, stated: object, { isKilled = false } = {}) {
  const adoption = { isOriginal: true, own, model: uneditedFiles(own, 'a'), stated: new Set(Object.keys(stated)) };
  const cluster = plannedCluster([hostSpec('a', stated, { adoption })], stated);
  const host = { ...cluster.hosts[0], survey: { addresses: [{ address: '10.9.9.1' }], nameservers: [] } };
  const noted = { ...own, edits: recordOfEdits(cluster, host, own) };
  if (isKilled) return { files: noted, written: [] };
  const nameOf = (path: string) => Object.entries(KUBESPRAY_FILES).find(([, each]) => each === path)![0];
  const written = Object.fromEntries(
    [adoptedKubeletFiles, adoptedContainerdFiles]
      .flatMap((filesOf) => filesOf(cluster, host, adoption))
      .map(({ path, content }) => [nameOf(path), content]),
  );
  if (outdatedSettings(host, 'a', parseAssignments(own.etcd)).length > 0)
    written.etcd = environmentFile(etcdEnvironment(host, 'a', INITIAL));
  if (manifestDifference(cluster, host, 'kube-apiserver', parseStaticPod(own['kube-apiserver'])!)) {
    const { extraArgs, extraVolumes = [] } = clusterConfiguration(cluster, host).apiServer;
    written['kube-apiserver'] = apiServer(
      extraArgs.map(({ name, value }) => `${name}=${value}`),
      extraVolumes,
    );
  }
  const files = { ...noted, ...written };
  return { files: { ...files, edits: recordOfEdits(cluster, host, files) }, written: Object.keys(written) };
}

describe('removing a line that tsprov applied to an adopted cluster', () => {
  const volume = { name: 'x', hostPath: '/x', mountPath: '/x', readOnly: true };
  const cases: [stated: object, file: keyof AdoptedFiles, withLine: RegExp, without: RegExp][] = [
    [{ etcd_max_wals: 7 }, 'etcd', /MAX_WALS=7/, /MAX_WALS=5/],
    [{ etcd_extra_vars: { ETCD_A: 'b c' } }, 'etcd', /ETCD_A="b c"/, /MAX_WALS=5/],
    [{ etcd_metrics_port: 2381 }, 'etcd', /METRICS_URLS=\S+2381/, /MAX_WALS=5/],
    [{ kubelet_pod_pids_limit: 9 }, 'kubelet', /podPidsLimit: 9/, /podPidsLimit: -1/],
    [{ kube_cpu_reserved: '3' }, 'kubelet', /cpu: '3'/, /cpu: 200m/],
    [{ kubelet_config_extra_args: { a: { b: 1 } } }, 'kubelet', /\na:/, /podPidsLimit/],
    [{ kubelet_custom_flags: ['--v=4', '--a=b'] }, 'kubeletFlags', /--v=4|--a=b/, /--v=2/],
    [{ kube_log_level: 3 }, 'kubeletFlags', /--v=3/, /--v=2/],
    [{ containerd_enable_selinux: true }, 'containerd', /selinux = true/, /selinux = false/],
    [{ containerd_additional_runtimes: [{ name: 'kata', type: 'k' }] }, 'containerd', /kata/, /version = 3/],
    [{ containerd_limit_open_file_num: '8' }, 'containerdUnit', /NOFILE=8/, /NOFILE=9/],
    [{ containerd_base_runtime_spec_rlimit_nofile: 6 }, 'containerSpec', /"hard": 6/, /"hard": 5/],
    [{ http_proxy: 'http://p' }, 'containerdProxy', /HTTP_PROXY/, /^\[Service\]\n$/],
    [{ event_ttl_duration: '2h' }, 'kube-apiserver', /event-ttl=2h/, /event-ttl=1h0m0s/],
    [{ kube_kubeadm_apiserver_extra_args: { a: 'b' } }, 'kube-apiserver', /--a=b/, /event-ttl/],
    [{ kube_oidc_auth: false }, 'kube-apiserver', /^(?!.*oidc)/, /oidc-client-id=c/],
    [{ kubernetes_audit: true }, 'kube-apiserver', /audit/, /event-ttl/],
    [{ apiserver_extra_volumes: [volume] }, 'kube-apiserver', /"\/x"/, /event-ttl/],
  ];
  for (const [stated, file, withLine, without] of cases)
    it(`undoes ${JSON.stringify(stated)}, and then changes nothing more`, () => {
      const edited = applied(THEIRS, stated);
      assert.deepEqual(edited.written, [file]);
      assert.match(edited.files[file], withLine);
      assert.deepEqual(applied(edited.files, stated), { files: edited.files, written: [] });
      const undone = applied(edited.files, {});
      assert.deepEqual(undone.written, [file]);
      assert.doesNotMatch(undone.files[file], withLine);
      assert.match(undone.files[file], without);
      assert.deepEqual(applied(undone.files, {}), { files: undone.files, written: [] });
    });

  const wals = (value: number) => (files: AdoptedFiles) => applied(files, { etcd_max_wals: value }).files;
  const killed = (stated: object) => (files: AdoptedFiles) => applied(files, stated, { isKilled: true }).files;
  const byHand = (value: number) => (files: AdoptedFiles) => ({
    ...files,
    etcd: files.etcd.replace(/MAX_WALS=\d/, `MAX_WALS=${value}`),
  });
  const removed = (files: AdoptedFiles) => applied(files, {}).files;
  for (const [name, history, expected] of [
    ['a line that kubespray applied', [byHand(7), wals(7)], '7'],
    ['a line that had two values', [wals(7), wals(8)], '5'],
    ['a run that was killed before it wrote the second', [wals(7), killed({ etcd_max_wals: 8 })], '5'],
    ['an undoing that was killed', [wals(7), killed({})], '5'],
    ['a value that somebody else has changed since', [wals(7), byHand(9)], '9'],
    ['the same value, set by hand after the undoing', [wals(7), removed, byHand(7)], '7'],
  ] as const)
    it(`leaves ${expected} after ${name}`, () => {
      const files = removed(history.reduce((found, step) => step(found), THEIRS));
      assert.equal(parseAssignments(files.etcd).get('ETCD_MAX_WALS'), expected);
    });

  it('undoes one entry of a list, and keeps the others', () => {
    const flags = (...words: string[]) => ({ kubelet_custom_flags: words });
    const both = applied(applied(THEIRS, flags('--b=1')).files, flags('--a=1', '--b=1')).files;
    assert.deepEqual(applied(both, flags('--b=1', '--a=1')).written, []);
    assert.match(applied(both, flags('--b=1')).files.kubeletFlags, /^(?!.*--a=).*--v=2.*--b=1/);
  });

  it("undoes a setting of kube-proxy's", () => {
    const theirs = { iptables: { masqueradeAll: false, syncPeriod: '45s' } };
    const clusterWith = (stated: object) =>
      plannedCluster([hostSpec('a', {}, { adoption: { stated: new Set(Object.keys(stated)) } })], stated);
    const stating = clusterWith({ kube_proxy_masquerade_all: true });
    const edited = wantedProxyFields(stating, theirs, undefined);
    assert.deepEqual(edited.fields, { iptables: { masqueradeAll: true, syncPeriod: '45s' } });
    assert.deepEqual(wantedProxyFields(stating, edited.fields, edited.record), edited);
    assert.deepEqual(wantedProxyFields(clusterWith({}), edited.fields, edited.record), { fields: theirs, record: '' });
  });
});

describe('the record of edits', () => {
  it('leads from any settings back to those before', () => {
    const key = fc.constantFrom('a', 'b', 'c');
    const leaf = fc.oneof(fc.nat(2), fc.boolean(), fc.array(key, { minLength: 1 }));
    const fields = fc.dictionary(key, fc.oneof(leaf, fc.dictionary(key, fc.oneof(leaf, fc.dictionary(key, leaf)))));
    const property = fc.property(fields, fields, (before, after) => {
      const { file } = parseEdits(editsText({ file: nextEdits({ before, after }) }), 'here');
      assert.ok(meansTheSame(withoutEdits(after, file), before));
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  it('opens in format 1', () => {
    const text = '{"format":1,"files":{"kubelet":[{"path":["podPidsLimit"],"before":3,"applied":[-1]}]}}';
    assert.match(uneditedFiles({ ...THEIRS, edits: text }, 'a').kubelet, /podPidsLimit: 3/);
  });

  for (const [edits, message] of [
    ['{"format":2}', /a newer tsprov wrote \/var\/lib\/tsprov\/edits.json on a/],
    ['{"format":1,"fi', /edits.json on a is damaged/],
    ['{"format":1,"files":{"etcd":[{}]}}', /is damaged/],
  ] as const)
    it(`is refused as ${edits}`, () => assert.throws(() => uneditedFiles({ ...THEIRS, edits }, 'a'), message));
});
