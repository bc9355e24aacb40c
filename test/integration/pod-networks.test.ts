import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { assertHealthyEtcd, kubectl } from '../support/cluster.js';
import { useLab } from '../support/lab.js';
import { standIns } from '../support/network-manifests.js';
import { blamed, mustSucceed, tsprovJson } from '../support/tsprov.js';

// With TSPROV_TEST_MANIFESTS naming a folder that holds these files, the publishers' own manifests are used.
const PUBLISHED = { calico: 'calico-vxlan.yaml', flannel: 'kube-flannel.yml' };

/** As a cloud's image may come: another name, a strict sudo, a stub resolver, NetworkManager, and no conntrack. */
const LIKE_A_CLOUD_IMAGE = `set -e
  hostname ip-10-0-0-1
  echo 'Defaults secure_path=/usr/sbin:/usr/bin:/sbin:/bin, umask=0077, umask_override' > /etc/sudoers.d/strict
  mkdir -p /run/systemd/resolve /etc/NetworkManager /srv/repo /tmp/package/DEBIAN /tmp/package/usr/sbin
  cp /etc/resolv.conf /run/systemd/resolve/resolv.conf; echo 'nameserver 127.0.0.53' > /etc/resolv.conf
  touch /etc/NetworkManager/NetworkManager.conf
  cp /usr/sbin/conntrack /tmp/package/usr/sbin; dpkg --purge conntrack
  cd /srv/repo
  printf 'Package: conntrack\\nVersion: 9\\nArchitecture: all\\nMaintainer: none\\nDescription: test\\n' | tee Packages > /tmp/package/DEBIAN/control
  dpkg-deb --build /tmp/package conntrack.deb
  printf 'Filename: conntrack.deb\\nSize: %s\\nSHA256: %.64s\\n' "$(stat -c %s conntrack.deb)" "$(sha256sum < conntrack.deb)" >> Packages
  touch /var/lib/dpkg/updates/0001 # as an installation that was cut short leaves it
  rm -f /etc/apt/sources.list.d/*; echo 'deb [trusted=yes] file:/srv/repo ./' > /etc/apt/sources.list`;

describe('one node with etcd on a host of its own, and pod networks whose images cannot be had', function () {
  this.timeout(400_000);
  this.bail(true);
  const lab = useLab({
    kind: 'node',
    nodes: 2,
    groups: { controlPlane: ['node1'], workers: ['node1'], etcd: ['node2'] },
  });
  const get = (namespace: string, object: string, path: string) =>
    kubectl(lab(), '-n', namespace, 'get', object, '-o', `jsonpath={${path}}`);

  async function settingsFor(plugin: keyof typeof PUBLISHED) {
    const folder = process.env.TSPROV_TEST_MANIFESTS;
    const standIn = standIns[plugin]()
      .map((object) => JSON.stringify(object))
      .join('\n---\n');
    const manifest = folder ? await readFile(join(folder, PUBLISHED[plugin])) : standIn;
    const path = join(lab().dir, PUBLISHED[plugin]);
    await writeFile(path, manifest);
    const variables = {
      kube_network_plugin: plugin,
      [`tsprov_${plugin}_manifest_url`]: path,
      [`tsprov_${plugin}_manifest_checksum`]: createHash('sha256').update(manifest).digest('hex'),
      // Nothing listens there, so no pull leaves the host.
      quay_image_repo: '127.0.0.1:1',
      github_image_repo: '127.0.0.1:1',
    };
    return ['-i', lab().inventory, '-e', JSON.stringify(variables)];
  }

  before(() => lab().output('node1', LIKE_A_CLOUD_IMAGE));

  it('refuses a node that has no route to services', async () => {
    await lab().output('node1', 'ip route delete default');
    const outcome = await tsprovJson(['plan', '-i', lab().inventory]);
    await lab().output('node1', `ip route add default via ${lab().gateway}`);
    assert.deepEqual(blamed(outcome), ['service-range-unrouted node1']);
  });

  it('leaves the network to the user with `cni`, and says so', async () => {
    const outcome = await mustSucceed(['apply', '-i', lab().inventory, '-e', 'kube_network_plugin=cni']);
    assert.match(outcome.progress, /nodes become Ready, and CoreDNS starts, once you install a pod network/);
    assert.match(await kubectl(lab(), 'get', 'nodes', '--no-headers'), /^node1 +NotReady [^\n]*$/);
    await assertHealthyEtcd(lab(), 1, 'node2');
    assert.equal(
      await lab().output('node1', 'ls /etc/cni/net.d; ls /etc/ssl/etcd/ssl | xargs'),
      'ca.pem node-node1-key.pem node-node1.pem',
    );
    assert.equal(await lab().output('node2', 'ls /usr/local/bin | xargs'), 'etcd etcdctl etcdctl.sh etcdutl');
  });

  it('has prepared the host', async () => {
    const found = (script: string) => lab().output('node1', script);
    assert.equal(await found('hostname; cat /etc/hostname'), 'node1\nnode1');
    assert.equal(await found("dpkg-query -W -f '${Version}' conntrack"), '9');
    assert.match(
      await found('cat /etc/kubernetes/kubelet-config.yaml'),
      /^resolvConf: \/run\/systemd\/resolve\/resolv.conf$/m,
    );
    assert.match(await found('cat /etc/NetworkManager/conf.d/kubernetes.conf'), /interface-name:cali\*/);
    assert.equal(await found('stat -c %a /opt/cni /opt/cni/bin /etc/cni /usr/local/bin/kubectl | sort -u'), '755');
  });

  it('has the API server accept Calico, and names the image that it cannot pull', async () => {
    const settings = await settingsFor('calico');
    const outcome = await tsprovJson(['apply', ...settings]);
    assert.deepEqual(blamed(outcome), ['image-unavailable node1']);
    assert.match(outcome.findings.at(-1)!.message, /127\.0\.0\.1:1\/calico\//);
    const range = ".spec.template.spec.containers[0].env[?(@.name=='CALICO_IPV4POOL_CIDR')].value";
    assert.equal(await get('kube-system', 'daemonset/calico-node', range), '10.233.64.0/18');
    assert.equal((await mustSucceed(['plan', ...settings])).changed, 0);
    assert.deepEqual(blamed(await tsprovJson(['apply', ...settings, '-e', 'calico_vxlan_mode=CrossSubnet'])), [
      'setting-fixed',
    ]);
    await kubectl(lab(), '-n', 'kube-system', 'delete', 'daemonset/calico-node');
  });

  it('has the API server accept Flannel', async () => {
    const settings = await settingsFor('flannel');
    assert.deepEqual(blamed(await tsprovJson(['apply', ...settings])), ['image-unavailable node1']);
    const network = JSON.parse(await get('kube-flannel', 'configmap/kube-flannel-cfg', '.data.net-conf\\.json'));
    assert.equal(network.Network, '10.233.64.0/18');
    assert.equal((await mustSucceed(['plan', ...settings])).changed, 0);
  });
});
