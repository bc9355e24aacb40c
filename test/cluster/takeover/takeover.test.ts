import assert from 'node:assert/strict';
import fc from 'fast-check';
import { parse as parseToml } from 'smol-toml';
import { isUsableApiUrl } from '../../../src/cluster/spec/addresses/endpoints.js';
import { etcdEnvironment } from '../../../src/cluster/components/etcd/configuration.js';
import { changedSettings } from '../../../src/cluster/components/etcd/environment.js';
import { parseAssignments } from '../../../src/cluster/hosts/read.js';
import { clusterConfiguration } from '../../../src/cluster/components/control-plane/kubeadm-config.js';
import { kubeletEnvironmentFile } from '../../../src/cluster/components/kubelet/config.js';
import { parseStaticPod } from '../../../src/cluster/components/kubelet/static-pod.js';
import { fateOfApiProxy } from '../../../src/cluster/components/api-proxy/adopted.js';
import { adoptedContainerdFiles, adoptedMirrorFile } from '../../../src/cluster/components/runtime/adopted.js';
import { manifestDifference } from '../../../src/cluster/components/control-plane/adopted.js';
import { withAssignments } from '../../../src/cluster/components/etcd/adopted.js';
import { KUBESPRAY_FILES } from '../../../src/cluster/spec/adoption.js';
import { adoptedKubeletFiles, kubeletWords } from '../../../src/cluster/components/kubelet/adopted.js';
import { meansTheSame } from '../../../src/cluster/spec/meaning.js';
import { wasBuiltByAnother } from '../../../src/cluster/takeover/read.js';
import { adoptedFiles, hostSpec, plannedCluster } from '../specs.js';

const SEEDED = { seed: 1, numRuns: 200 };
const NOTHING = adoptedFiles();

/** One host at 10.9.9.1 with these files, whose inventory states these settings. */
function adoption(files: object, stated: object = {}, { isNew = false } = {}) {
  const model = { ...NOTHING, ...files };
  const state = {
    isOriginal: !isNew,
    own: isNew ? NOTHING : model,
    model,
    stated: new Set(Object.keys(stated)),
  };
  const cluster = plannedCluster([hostSpec('node1', stated, { adoption: state })], stated);
  const survey = { addresses: [{ address: '10.9.9.1' }], nameservers: [] };
  return [cluster, { ...cluster.hosts[0], survey }, state] as const;
}

describe("another tool's cluster", () => {
  it('gets a further runtime in its containerd, once', () => {
    const runtime = { name: 'kata', type: 'k.v2', options: { Debug: 'true', Root: '' } };
    const stated = { containerd_additional_runtimes: [runtime], containerd_default_runtime: 'kata' };
    const [edited] = adoptedContainerdFiles(...adoption({ containerd: 'version = 3\n' }, stated));
    assert.deepEqual(
      JSON.parse(JSON.stringify(parseToml(edited.content))).plugins['io.containerd.cri.v1.runtime'].containerd,
      {
        default_runtime_name: 'kata',
        runtimes: { kata: { runtime_type: 'k.v2', options: { Debug: true, Root: '' } } },
      },
    );
    assert.deepEqual(adoptedContainerdFiles(...adoption({ containerd: edited.content }, stated)), []);
  });

  const [bare, theirs, own, marked] = [
    {},
    { kubelet: true },
    { kubelet: true, byTsprov: true },
    { kubelet: true, isAdopted: true, byTsprov: true },
  ];
  for (const [name, hosts, expected] of [
    ['bare hosts', [bare, bare], false],
    ['its hosts and a new one', [theirs, bare], true],
    ['a takeover that was cut short', [marked, theirs], true],
    ["one of its hosts among tsprov's", [own, theirs], false],
  ] as const)
    it(`${expected ? 'is' : 'is not'} seen in ${name}`, () =>
      assert.equal(wasBuiltByAnother(hosts.map((installed) => ({ survey: { installed } }))), expected));
});

describe('the meaning of a setting', () => {
  for (const [left, right, expected] of [
    ['True', true, true],
    ['1000', 1000, true],
    ['90m', '1h30m0s', true],
    [{ a: [] }, {}, true],
    ['100m', '100', false],
    [['a', 'b'], ['b', 'a'], false],
    [false, undefined, false],
  ] as const)
    it(`${JSON.stringify(left)} is ${expected ? '' : 'not '}${JSON.stringify(right)}`, () =>
      assert.equal(meansTheSame(left, right), expected));
});

describe('an adopted etcd', () => {
  const initial = { members: '', state: 'new' } as const;
  const ours = etcdEnvironment(plannedCluster([hostSpec('node1')]).hosts[0], 'etcd1', initial);
  const theirs = new Map([
    ...ours,
    ['ETCD_ELECTION_TIMEOUT', '1500'],
    ['ETCD_PROXY', 'off'],
    ['ETCD_CLIENT_CERT_AUTH', 'True'],
  ]);
  theirs.delete('ETCD_LOGGER');
  const etcd = Array.from(theirs, (entry) => `${entry.join('=')}\n`).join('');
  const changes = (stated: object) =>
    changedSettings(theirs, etcdEnvironment(adoption({ etcd }, stated)[1], 'etcd1', initial));

  it('keeps what is not stated', () => assert.deepEqual(changes({}), []));
  it('takes what is', () =>
    assert.deepEqual(changes({ etcd_election_timeout: 5000, etcd_max_wals: 3 }), [
      'ETCD_ELECTION_TIMEOUT',
      'ETCD_MAX_WALS',
    ]));

  it('has a file in which an edit leaves the other lines as they are', () => {
    const values = fc.dictionary(fc.constantFrom('A', 'B', 'C'), fc.stringMatching(/^[ -~]*$/));
    const property = fc.property(values, (wanted) => {
      const all = { KEPT: 'x', ...wanted };
      const edited = withAssignments('# note\nA=\'one\'\n\nKEPT="x"', new Map(Object.entries(all)));
      assert.deepEqual(Object.fromEntries(parseAssignments(edited)), all);
      assert.match(edited, /^# note\n(A=.*\n)?\nKEPT="x"/);
    });
    fc.assert(property, SEEDED);
  });
});

describe('an adopted kubelet', () => {
  const files = {
    kubelet:
      'address: 10.9.9.1\nprotectKernelDefaults: true\nkubeReserved: {cpu: 200m, memory: 512Mi}\npodPidsLimit: -1\n',
    kubeletFlags: `KUBE_LOG_LEVEL="--v=2"\nKUBELET_HOSTNAME="--hostname-override=node1 --node-ip=10.9.9.1"
KUBELET_ARGS="--config=/etc/kubernetes/kubelet-config.yaml \\\n--kubeconfig=/etc/kubernetes/kubelet.conf \\\n--runtime-cgroups=/a "\n`,
  };
  const written = (stated: object, options?: object) =>
    adoptedKubeletFiles(...adoption(files, stated, options)).map(({ content }) => content);

  it('keeps its files if they mean the same', () =>
    assert.deepEqual(
      written({ kubelet_pod_pids_limit: -1, kube_cpu_reserved: '200m', kubelet_custom_flags: ['--v=2'] }),
      [],
    ));
  it('is told to accept cgroup v1 only once that is no longer its default', () => {
    assert.deepEqual(written({ kube_version: '1.34.3', kubelet_fail_cgroup_v1: false }), []);
    assert.match(written({ kube_version: '1.35.0', kubelet_fail_cgroup_v1: false }).join(), /failCgroupV1: false/);
  });
  it('has a stated flag in the place of its own', () =>
    assert.match(
      written({ kubelet_custom_flags: ['--v=4'] }).join(),
      /^KUBELET_ARGS="--hostname.* --runtime-cgroups=\/a --v=4"\n$/,
    ));
  it('keeps the amounts that are not stated', () =>
    assert.match(written({ kube_master_cpu_reserved: '1' }).join(), /cpu: '1'\n +memory: 512Mi\n\S/));
  it("takes none of the workers' values on the control plane of an older release", () =>
    assert.deepEqual(written({ kube_reserved: true, kube_cpu_reserved: '1', eviction_hard: { a: '1' } }), []));
  it('keeps a repeated flag that is stated', () =>
    assert.match(written({ kubelet_custom_flags: ['--v=2', '--v=4'] }).join(), /--v=2 .*--v=4/));
  it("points a new worker at the DNS service until kubespray's cache answers there", () => {
    const [cluster, host, found] = adoption(files, { enable_nodelocaldns: true }, { isNew: true });
    const resolverOf = (isControlPlane: boolean) => {
      const added = { ...host, isControlPlane, adoption: { ...found, isOriginal: false } };
      return /clusterDNS:\n- (.*)/.exec(adoptedKubeletFiles(cluster, added, added.adoption)[0]!.content)?.[1];
    };
    assert.equal(resolverOf(false), '10.233.0.3');
    assert.notEqual(resolverOf(true), '10.233.0.3');
  });
  it('hands a new host its settings, but not those of its own machine', () => {
    const text = written({}, { isNew: true }).join();
    assert.match(text, /podPidsLimit: -1[^]*--v=2/);
    assert.doesNotMatch(text, /address:|protectKernel|cgroups/);
  });
  it('has the flags that were written', () => {
    const flags = fc.array(fc.stringMatching(/^--[ -~]+$/), { minLength: 1 });
    fc.assert(
      fc.property(flags, (words) => assert.deepEqual(kubeletWords(kubeletEnvironmentFile(words)), words)),
      SEEDED,
    );
  });
});

describe('an adopted containerd', () => {
  const containerd = `version = 3\n[plugins."io.containerd.cri.v1.runtime"]\nenable_selinux = false\nother = 1\n`;
  const files = {
    containerd,
    containerdUnit: '[Service]\nLimitNOFILE=9\n',
    containerdProxy: 'Environment="HTTP_PROXY=http://p" "NO_PROXY=a"',
  };
  const written = (stated: object) => adoptedContainerdFiles(...adoption(files, stated));

  it('keeps its files if they mean the same', () => {
    const stated = {
      containerd_enable_selinux: false,
      containerd_restrict_oom_score_adj: false,
      containerd_limit_open_file_num: '9',
      http_proxy: 'http://p',
    };
    assert.deepEqual(written(stated), []);
  });
  it('has a setting put where its format keeps it', () => {
    const [{ content }] = written({ containerd_enable_selinux: true, containerd_image_pull_progress_timeout: '1m' });
    assert.deepEqual(JSON.parse(JSON.stringify(parseToml(content).plugins)), {
      'io.containerd.cri.v1.runtime': { enable_selinux: true, other: 1 },
      'io.containerd.cri.v1.images': { image_pull_progress_timeout: '1m' },
    });
  });
  it('gets a new proxy and limit', () =>
    assert.deepEqual(
      written({ http_proxy: 'http://q', containerd_limit_open_file_num: '8' }).map(({ path }) => path),
      [KUBESPRAY_FILES.containerdUnit, KUBESPRAY_FILES.containerdProxy],
    ));
  it('keeps a mirror that is written another way', () => {
    const registry = {
      prefix: 'a',
      mirrors: [{ host: 'https://m', capabilities: ['pull'], skipVerify: false, more: { ca: '/c' }, header: {} }],
    };
    const text =
      'server = "https://a"\n[host."https://m"]\ncapabilities = ["pull"]\noverride_path = false\nca = ["/c"]\n';
    assert.equal(adoptedMirrorFile(registry, text), undefined);
    assert.match(adoptedMirrorFile(registry, text.replace('/c', '/d'))!, /ca = "\/c"/);
  });
});

describe('an adopted API server', () => {
  const flags = [
    'advertise-address=10.9.9.1',
    'etcd-servers=https://10.9.9.1:2379',
    'profiling=False',
    'event-ttl=1h0m0s',
  ];
  const more = [
    'service-account-issuer=a',
    'service-account-issuer=b',
    'oidc-client-id=c',
    'encryption-provider-config=/kms',
    'anonymous-auth=True',
  ];
  const container = {
    image: 'registry.k8s.io/kube-apiserver:v1.36.4',
    command: ['kube-apiserver', ...[...flags, ...more].map((flag) => `--${flag}`)],
    volumeMounts: ['k8s-certs', 'theirs'].map((name) => ({ name, mountPath: `/${name}` })),
  };
  const volumes = ['k8s-certs', 'theirs'].map((name) => ({ name, hostPath: { path: `/${name}` } }));
  const manifest = JSON.stringify({ spec: { containers: [container], volumes } });

  for (const [stated, expected] of [
    [{}, undefined],
    [{ kube_profiling: false, event_ttl_duration: '60m', kube_api_anonymous_auth: true }, undefined],
    [
      { kube_encrypt_secret_data: false, kube_kubeadm_apiserver_extra_args: { 'service-account-issuer': 'b' } },
      undefined,
    ],
    [{ kube_profiling: true }, '--profiling changed'],
    [{ kube_oidc_auth: false }, '--oidc-client-id changed'],
    [{ kube_apiserver_node_port_range: '1-2' }, '--service-node-port-range changed'],
    [{ advertise_ip: '10.9.9.7' }, '--etcd-servers and --advertise-address changed'],
    [{ kube_version: '1.34.4' }, 'its image becomes registry.k8s.io/kube-apiserver:v1.34.4'],
    [{ apiserver_extra_volumes: [{ name: 'x', hostPath: '/theirs/x', mountPath: '/theirs/x' }] }, undefined],
    [{ apiserver_extra_volumes: [{ name: 'x', hostPath: '/x', mountPath: '/x' }] }, 'it lacks the volume x'],
  ] as const)
    it(`with ${JSON.stringify(stated)}: ${expected ?? 'stays'}`, () => {
      const [cluster, host] = adoption({ 'kube-apiserver': manifest }, stated);
      assert.equal(manifestDifference(cluster, host, 'kube-apiserver', parseStaticPod(manifest)!), expected);
    });

  it('is written anew with its flags, a repeated one too, and its volumes', () => {
    const [cluster, host] = adoption({ 'kube-apiserver': manifest });
    const { extraArgs, extraVolumes } = clusterConfiguration(cluster, host).apiServer;
    const given = extraArgs.map(({ name, value }) => `${name}=${value}`);
    assert.deepEqual(given.slice(1), [...flags.slice(2), ...more.slice(0, -1), 'anonymous-auth=true']);
    assert.deepEqual(
      extraVolumes.map(({ name }) => name),
      ['theirs'],
    );
  });
});

describe('an adopted way to the API', () => {
  const pod = (image: string) => JSON.stringify({ spec: { containers: [{ image }] } });
  const nginxPod = pod('docker.io/library/nginx:1.30.1-alpine');
  const haproxy = {
    haproxyPod: pod('docker.io/library/haproxy:3.2.19-alpine'),
    haproxy: '  timeout server 30s\n  server a 10.9.9.1:6443 check\n',
  };
  for (const [name, files, stated, expected] of [
    ['nginx with the servers', { nginxPod, nginx: 'server {\n server 10.9.9.1:6443;' }, {}, 'kept'],
    [
      'nginx with one that has left',
      { nginxPod, nginx: 'server 10.9.9.1:6443;\nserver 10.9.9.2:6443;' },
      {},
      'replaced',
    ],
    ['haproxy with the servers', haproxy, { loadbalancer_apiserver_type: 'haproxy' }, 'kept'],
    ['haproxy where nginx is stated', haproxy, {}, 'replaced'],
    ['no proxy', {}, {}, 'none'],
  ] as const)
    it(`${name}: ${expected}`, () => assert.equal(fateOfApiProxy(...adoption(files, stated)), expected));

  for (const [address, expected] of [
    ['localhost', true],
    ['10.9.9.1', true],
    ['lb.test', false],
    ['10.9.9.2', false],
  ] as const)
    it(`${address} is ${expected ? '' : 'not '}usable`, () =>
      assert.equal(isUsableApiUrl(adoption({})[0], `https://${address}:6443`), expected));
});

describe("an adopted balancer's URL", () => {
  const balancer = { loadbalancer_apiserver: { address: '10.9.9.9', port: 8443 } };
  for (const [url, stated, expected] of [
    ['lb-apiserver.kubernetes.local:8443', balancer, true],
    ['10.9.9.9:9443', balancer, false],
    ['old.test:8443', { ...balancer, apiserver_loadbalancer_domain_name: 'new.test' }, false],
  ] as const)
    it(`${url} is ${expected ? '' : 'not '}usable`, () =>
      assert.equal(isUsableApiUrl(adoption({}, stated)[0], `https://${url}`), expected));
});
