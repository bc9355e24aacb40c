import assert from 'node:assert/strict';
import { eventually, kubectl, onEveryHost } from '../support/cluster.js';
import { useLab } from '../support/lab.js';
import { aliasOf, dropOutside, forwardPublicAddresses, installOracleRules, inventoryWith } from '../support/network.js';
import { MEMBERS, WITH_ROUTER } from '../support/network.js';
import { blamed, mustSucceed, tsprovJson } from '../support/tsprov.js';

// `apply` ends only when every node has had an answer from cluster DNS, which crosses the pod network.
describe('Kubernetes on IPv6 only', function () {
  this.timeout(600_000);
  const lab = useLab({ kind: 'node', preloaded: true, nodes: 2, ipv6: true });

  it('comes up', async () => {
    const admin = `${lab().host('node1').address}:6443`;
    const inventory = inventoryWith(lab(), () => ({ ip: undefined }), {
      ipv4_stack: false,
      ipv6_stack: true,
      tsprov_admin_address: admin,
    });
    await mustSucceed(['apply', '-i', inventory]);
    const addresses = await kubectl(lab(), 'get', 'pods', '-A', '-o', 'jsonpath={.items[*].status.podIPs[*].ip}');
    assert.match(addresses, /^[\da-f: ]+$/);
    assert.deepEqual(blamed(await tsprovJson(['doctor', '-i', inventory])), []);
  });
});

describe('Kubernetes on dual stack', function () {
  this.timeout(600_000);
  const lab = useLab({ kind: 'node', preloaded: true, nodes: 2, ipv6: true });

  it("comes up behind an Oracle Cloud image's firewall and a login's proxy", async () => {
    await installOracleRules(lab());
    await onEveryHost(lab(), 'echo HTTPS_PROXY=http://127.0.0.1:9 > /etc/environment');
    const inventory = inventoryWith(lab(), () => ({}), { ipv6_stack: true, tsprov_open_firewall: true });
    const { progress } = await mustSucceed(['apply', '-i', inventory]);
    assert.match(progress, /iptables -w -I FORWARD/);
    const dnsPods = ['get', 'pods', '-n', 'kube-system', '-l', 'k8s-app=kube-dns'];
    const [ipv4, ipv6] = (await kubectl(lab(), ...dnsPods, '-o', 'jsonpath={.items[0].status.podIPs[*].ip}')).split(
      ' ',
    );
    for (const address of [ipv4, `[${ipv6}]`]) {
      const health = `curl -sgm 5 http://${address}:8080/health`;
      await eventually(async () => assert.deepEqual(await onEveryHost(lab(), health), ['OK', 'OK']), 20);
    }
    assert.deepEqual(blamed(await tsprovJson(['doctor', '-i', inventory])), []);
  });
});

describe('Kubernetes behind NAT and a bastion', function () {
  this.timeout(600_000);
  const lab = useLab({
    ...WITH_ROUTER,
    kind: 'node',
    preloaded: true,
    groups: { workers: ['node2'] },
    networks: [{ name: 'back' }],
  });

  it('comes up on hosts with two networks and no TCP forwarding in sshd', async () => {
    await forwardPublicAddresses(lab());
    for (const name of MEMBERS) {
      await lab().output(
        name,
        'echo DisableForwarding yes > /etc/ssh/sshd_config.d/forwarding.conf; systemctl reload ssh',
      );
      await dropOutside(lab(), name, `ip saddr ${lab().gateway}`);
    }
    const ansible_ssh_common_args = `-F ${lab().sshConfig} -o UserKnownHostsFile=${lab().knownHosts} -o ProxyJump=node4`;
    const inventory = inventoryWith(lab(), (host) => ({ access_ip: aliasOf(host) }), { ansible_ssh_common_args });
    await mustSucceed(['apply', '-i', inventory]);
    const kubelet = await lab().output('node2', 'grep server: /etc/kubernetes/kubelet.conf');
    assert.equal(kubelet, `server: https://${aliasOf(lab().host('node1'))}:6443`);
    assert.deepEqual(blamed(await tsprovJson(['doctor', '-i', inventory])), []);
  });
});
