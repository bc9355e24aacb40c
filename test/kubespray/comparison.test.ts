// Needs no hosts and no Ansible. TSPROV_INVENTORIES may name a folder of further inventories, one in each subfolder.
import assert from 'node:assert/strict';
import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { entryFor } from '../../src/cluster/spec/support/table.js';
import { packageFile } from '../../src/core/package-files.js';
import { validate } from '../../src/operations/validate.js';
import { UndefinedVariableError } from '../../src/template/errors.js';
import { scratchFiles } from '../support/scratch-files.js';
import { kubesprayFolder } from './ansible.js';
import { compare, differingPaths, wordsOfTemplates } from './comparison.js';
import { DOCUMENTED, EQUIVALENT, PROGRAM_DEFAULTS } from './differences.js';
import { FEATURES, probeOf } from './probes.js';

type Compared = Awaited<ReturnType<typeof compare>>;

const HOSTS = '[kube_control_plane]\na\nb\nc\n[etcd]\na\nb\nc\n[kube_node]\nd\n';
const HOST_FILES = ['hosts.yaml', 'hosts.yml', 'inventory.yaml', 'inventory.ini', 'hosts.ini'];

/** Variables that have to differ between hosts are set on the first alone. */
function compareWith(variables: Record<string, unknown>): Promise<Compared> {
  const isOwn = ([name]: [string, unknown]) =>
    /^(ip|kube_override_hostname|etcd_member_name|etcd_access_address)$/.test(name);
  const [own, shared] = [true, false].map((wanted) =>
    JSON.stringify(Object.fromEntries(Object.entries(variables).filter((entry) => isOwn(entry) === wanted))),
  );
  const folder = scratchFiles({ 'hosts.ini': HOSTS, 'group_vars/all.json': shared!, 'host_vars/a.json': own! });
  return compare({ inventory: [join(folder, 'hosts.ini')] });
}

/** A certificate of ours may have more names: those of the addresses that tsprov dials. */
function differences({ theirs, ours }: Compared): string[] {
  const isExtraName = (path: string) => /^(api\.name|etcdName)\./.test(path) && ours.has(path);
  return differingPaths(theirs, ours).filter((path) => !EQUIVALENT.test(path) && !isExtraName(path));
}

function described(paths: readonly string[], { theirs, ours }: Compared): string[] {
  return paths.map(
    (path) => `${path}: ${JSON.stringify(theirs.get(path))} there, ${JSON.stringify(ours.get(path))} here`,
  );
}

function moved(from: Compared, to: Compared): string[] {
  return [...differingPaths(from.theirs, to.theirs), ...differingPaths(from.ours, to.ours)];
}

describe("what tsprov and kubespray's templates give kubeadm, the kubelet, kube-proxy, containerd and etcd", function () {
  this.timeout(600_000);
  let empty: Compared;
  before(async () => (empty = await compareWith({})));

  function unexplained(compared: Compared): string[] {
    const changed = moved(empty, compared);
    const isDefault = (path: string) => PROGRAM_DEFAULTS.test(path) && !changed.includes(path);
    const paths = differences(compared).filter(
      (path) => !isDefault(path) && !DOCUMENTED.some((row) => row.paths.test(path)),
    );
    return described(paths, compared);
  }

  it('differs for an empty inventory, and with many features on, only as the docs say', async () => {
    assert.ok(empty.theirs.size > 150 && empty.ours.size > 80);
    assert.deepEqual(unexplained(empty), []);
    assert.deepEqual(unexplained(await compareWith(FEATURES)), []);
    const page = readFileSync(packageFile('docs/migrating.md'), 'utf8');
    assert.deepEqual(
      DOCUMENTED.filter(({ subject }) => !page.includes(`\n| ${subject} `)),
      [],
    );
  });

  it('is alike, or reported, for another value of each variable', async () => {
    const names = [...wordsOfTemplates()].filter((name) => entryFor(name) && !name.startsWith('ansible_'));
    const [silent, effective] = [[] as string[], new Set<string>()];
    for (const context of [{ enable_nodelocaldns: false }, FEATURES]) {
      const base = await compareWith(context);
      assert.deepEqual(base.findings, []);
      for (const name of names) {
        const probed = await compareWith({ ...context, ...probeOf(name, context) });
        const changed = moved(base, probed);
        if (changed.length > 0) effective.add(name);
        if (probed.findings.length > 0) continue;
        const isDocumented = (path: string) =>
          DOCUMENTED.some((row) => row.variables?.test(name) && row.paths.test(path));
        // A feature that is turned off is back at the defaults.
        const isBack = (path: string) => !moved(empty, probed).includes(path);
        const paths = differences(probed).filter(
          (path) => changed.includes(path) && !isDocumented(path) && !isBack(path),
        );
        silent.push(...described(paths, probed).map((line) => `${name}: ${line}`));
      }
    }
    assert.deepEqual(silent, []);
    assert.ok(effective.size > 280, `only ${effective.size} of ${names.length} variables changed anything`);
  });

  it("is alike for kubespray's sample", async () => {
    const folder = scratchFiles({ 'hosts.ini': HOSTS });
    cpSync(join(kubesprayFolder(), 'inventory/sample/group_vars'), join(folder, 'group_vars'), { recursive: true });
    assert.deepEqual(unexplained(await compare({ inventory: [join(folder, 'hosts.ini')] })), []);
  });

  it("is alike where the kubelet's default is spelt out", async () => {
    assert.deepEqual(unexplained(await compareWith({ kubelet_enforce_node_allocatable: 'pods' })), []);
  });

  it("is alike for names that are made of the play's hosts", async () => {
    const names = "{{ ansible_play_hosts | map('regex_replace', '$', '.example.org') | list }}";
    const compared = await compareWith({ supplementary_addresses_in_ssl_keys: names });
    assert.deepEqual(unexplained(compared), []);
    assert.ok(compared.ours.has('api.name.d.example.org'));
  });

  const gathered = process.env.TSPROV_INVENTORIES;
  for (const name of gathered ? readdirSync(gathered) : []) {
    it(`is alike for ${name}, if that is accepted`, async function () {
      const inventory = HOST_FILES.map((file) => join(gathered!, name, file))
        .filter(existsSync)
        .slice(0, 1);
      if (inventory.length === 0 || !(await validate({ inventory })).ok) this.skip();
      const compared = await compare({ inventory }).catch((error: unknown) => {
        // It was written for another release, and lacks what this one's templates need.
        if (error instanceof UndefinedVariableError) this.skip();
        throw error;
      });
      assert.deepEqual(unexplained(compared), []);
    });
  }
});
