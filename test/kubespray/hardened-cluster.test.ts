import assert from 'node:assert/strict';
import { X509Certificate } from 'node:crypto';
import { parse } from 'yaml';
import { connectEngine, engineTraits } from '../../src/lab/engine.js';
import { testImage } from '../../src/lab/index.js';
import { eventually, kubectl } from '../support/cluster.js';
import { useOperator } from '../support/day-two.js';
import { labVariable } from '../support/lab-hosts.js';
import { mirrorLabArtifacts } from '../support/lab-mirror.js';
import { useLab } from '../support/lab.js';
import { mustSucceed } from '../support/tsprov.js';
import { hardeningGuide } from './ansible.js';

const SERVING = '/var/lib/kubelet/pki/kubelet-server-current.pem';
const RESTRICTED = {
  runAsNonRoot: true,
  runAsUser: 1000,
  allowPrivilegeEscalation: false,
  capabilities: { drop: ['ALL'] },
  seccompProfile: { type: 'RuntimeDefault' },
};

describe("a cluster by kubespray's hardening guide, with ECDSA keys and lifetimes of its own", function () {
  this.timeout(600_000);
  const lab = useLab({ kind: 'node', nodes: 2, packages: ['openssl'] });
  const operator = useOperator(lab);
  const run = (...words: string[]) => kubectl(lab(), ...words);
  const certificate = async (host: string, path: string) =>
    new X509Certificate(await lab().output(host, `cat ${path}`));
  const approve = () => lab().output('node1', 'systemctl start approve-kubelets.service');
  let mirror: Awaited<ReturnType<typeof mirrorLabArtifacts>>;

  // With AlwaysPullImages, even kube-proxy needs a registry.
  before(async () => {
    const { architecture } = await engineTraits(await connectEngine());
    mirror = await mirrorLabArtifacts(labVariable(lab(), 'node1'), architecture, lab().gateway);
    operator().list({ etcd: [1], workers: [2] });
    operator().set('guide', {
      ...parse(hardeningGuide()),
      // The guide's are those of its own example.
      kubelet_secure_addresses: undefined,
      tsprov_image_archives: [],
      containerd_registries_mirrors: mirror.variables.containerd_registries_mirrors,
      kube_asymmetric_encryption_algorithm: 'ECDSA-P256',
      kube_cert_validity_period: '2400h',
    });
    assert.match((await mustSucceed(operator().apply())).progress, /start pulling .*kube-proxy.* on node2/);
  });
  after(() => mirror?.stop());

  it('is healthy, and a second apply changes nothing', async () => {
    await operator().assertSettled();
    await mustSucceed(operator().command('doctor'));
  });

  it('refuses an ordinary pod, and pulls and runs a restricted one, whose log comes from a verified kubelet', async () => {
    await assert.rejects(run('run', 'plain', '--image', testImage), /violates PodSecurity "restricted/);
    const command = ['sh', '-c', 'nslookup kubernetes.default.svc.cluster.local; sleep 600'];
    const containers = [{ name: 'kept', image: testImage, command, securityContext: RESTRICTED }];
    await run('run', 'kept', '--image', testImage, '--overrides', JSON.stringify({ spec: { containers } }));
    await eventually(async () => assert.match(await run('logs', 'kept'), /10\.233\.0\.1\b/));
    assert.equal(await run('get', 'pod', 'kept', '-o', 'jsonpath={..imagePullPolicy}'), 'Always');
    assert.match(await lab().output('node1', 'ps -o args -C kube-apiserver'), /--kubelet-certificate-authority=/);
  });

  it('hides cluster-info from anonymous callers, encrypts Secrets, and audits bodies other than theirs', async () => {
    const info = 'https://127.0.0.1:6443/api/v1/namespaces/kube-public/configmaps/cluster-info';
    assert.equal(await lab().output('node1', `curl -sk -o /dev/null -w '%{http_code}' ${info}`), '403');
    await run('create', 'secret', 'generic', 'hidden', '--from-literal', 'word=sesame');
    assert.match(await lab().output('node1', 'etcdctl.sh get /registry/secrets/default/hidden'), /k8s:enc:secretbox/);
    const log = await lab().output('node1', `grep -E '"name":"(hidden|kept)"' /var/log/kubernetes/audit/*`);
    assert.match(log, /"name":"hidden"/);
    assert.match(log, /"requestObject".*nslookup/);
    assert.ok(!log.includes(btoa('sesame')));
  });

  it('has ECDSA keys that last as long as stated', async () => {
    const { publicKey, validTo } = await certificate('node1', '/etc/kubernetes/ssl/apiserver.crt');
    assert.equal(publicKey.asymmetricKeyType, 'ec');
    assert.equal(Math.round((Date.parse(validTo) - Date.now()) / 86_400_000), 100);
  });

  it("reserves the node ports, and has systemd confine the kubelet to the cluster's addresses", async () => {
    assert.equal(await lab().output('node2', 'sysctl -n net.ipv4.ip_local_reserved_ports'), '30000-32767');
    const rules = await lab().output('node2', 'systemctl show -p IPAddressAllow -p IPAddressDeny kubelet');
    const address = await run('get', 'node', 'node1', '-o', 'jsonpath={.status.addresses[0].address}');
    for (const range of [`${address}/32`, '10.233.64.0/18', '0.0.0.0/0']) assert.ok(rules.includes(range), rules);
  });

  it("approves a kubelet's own request", async () => {
    await lab().output('node2', `rm ${SERVING} && systemctl restart kubelet`);
    await eventually(async () => assert.match(await run('logs', 'kept'), /10\.233\.0\.1\b/), 120);
    assert.match(await run('get', 'csr'), /kubelet-serving +system:node:node2 .*Approved,Issued/);
  });

  it('approves no request with a name that is not that of the node which asks', async () => {
    const requests = {
      proper: ['node2', 'DNS:node2'],
      api: ['node2', 'DNS:node2,DNS:kubernetes.default'],
      address: ['node2', 'DNS:node2,IP:10.233.0.1'],
      other: ['node2', 'DNS:node1'],
      wildcard: ['node2', 'DNS:*'],
    };
    for (const [name, [node, names]] of Object.entries(requests)) {
      const make = `openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout /dev/null \
        -subj /O=system:nodes/CN=system:node:${node} -addext 'subjectAltName=${names}' 2>/dev/null | base64 -w0`;
      const spec = {
        request: await lab().output('node2', make),
        signerName: 'kubernetes.io/kubelet-serving',
        usages: ['digital signature', 'server auth'],
      };
      const object = { apiVersion: 'certificates.k8s.io/v1', kind: 'CertificateSigningRequest', metadata: { name } };
      const create = 'kubectl create --as system:node:node2 --as-group system:nodes --validate=false -f -';
      await lab().output('node1', `echo '${JSON.stringify({ ...object, spec })}' | ${create}`);
    }
    await approve();
    const approved = (await run('get', 'csr', ...Object.keys(requests))).match(/^\w+(?= .*Approved)/gm);
    assert.deepEqual([...approved!], ['proper']);
  });

  it('loses the approver when that is turned off', async () => {
    await mustSucceed(operator().apply('-e', 'kubelet_csr_approver_enabled=false'));
    await assert.rejects(approve(), /not found/);
  });
});
