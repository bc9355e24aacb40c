// TSPROV_KUBESPRAY names a clone of kubespray, with its tags.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { AS_BUILT } from '../../src/cluster/spec/support/as-built.js';
import { entryFor, isDefault } from '../../src/cluster/spec/support/table.js';
import { migrate } from '../../src/operations/migrate.js';
import { validate } from '../../src/operations/validate.js';
import { toJson } from '../../src/values/plain.js';
import { isDict } from '../../src/values/value.js';
import { parseYamlDocuments } from '../../src/values/yaml-load.js';
import { scratchFiles } from '../support/scratch-files.js';

const HOSTS = '[kube_control_plane]\nnode1\n[etcd]\nnode1\n[kube_node]\nnode2\n';

function exportRelease(tag: string): string {
  const clone = process.env.TSPROV_KUBESPRAY;
  assert.ok(clone, 'Set TSPROV_KUBESPRAY to a clone of kubespray.');
  const folder = scratchFiles({});
  const input = execFileSync('git', ['-C', clone, 'archive', tag, 'inventory', 'roles'], { maxBuffer: 1 << 28 });
  execFileSync('tar', ['-x', '-C', folder], { input });
  return folder;
}

/** The samples pin versions and modes that have aged since. */
const codesOf = (findings: readonly { code: string }[]) =>
  findings.map(({ code }) => code).filter((code) => code !== 'version-ended' && code !== 'setting-deprecated');

const filesIn = (folder: string) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort();

for (const tag of ['v2.23.0', 'v2.26.0', 'v2.30.0']) {
  describe(`kubespray ${tag}`, function () {
    this.timeout(60_000);
    let release: string;
    before(() => (release = exportRelease(tag)));

    for (const file of ['inventory.ini', 'hosts.ini']) {
      it(`has a sample in which migrate finds nothing unsupported or unknown, with ${file}`, async () => {
        const sample = join(release, 'inventory/sample');
        writeFileSync(join(sample, 'hosts.ini'), HOSTS);
        const before = filesIn(sample);
        const { ok, findings, variables } = await migrate({ inventory: [join(sample, file)] });
        assert.deepEqual(codesOf(findings), file === 'hosts.ini' ? [] : ['role-group-empty']);
        assert.deepEqual(
          variables.filter(({ status }) => status === 'unsupported' || status === 'unknown'),
          [],
        );
        assert.ok(ok && variables.length > 100);
        assert.equal(variables.find(({ name }) => name === 'kube_pods_subnet')?.status, 'honoured');
        assert.deepEqual(filesIn(sample), before);
      });
    }

    it('has a sample that is valid once it lists hosts', async () => {
      const hosts = join(release, 'inventory/sample/hosts.ini');
      writeFileSync(hosts, HOSTS);
      assert.deepEqual(codesOf((await validate({ inventory: [hosts] })).findings), []);
    });

    it('has no default that the table lacks, or takes for a request', () => {
      const files = filesIn(join(release, 'roles')).filter((file) => /\/defaults\/.*\.ya?ml$/.test(file));
      const defaults = files.flatMap((file) => {
        const [document] = parseYamlDocuments(readFileSync(join(release, 'roles', file), 'utf8'), { file });
        return isDict(document) ? [...document] : [];
      });
      const wrong = defaults.filter(([name, value]) => {
        const entry = entryFor(name as string);
        if (entry?.treatment !== 'refused' && entry?.treatment !== 'left-out') return !entry;
        if (entry.section.defaults?.[name as string]?.length === 0) return !AS_BUILT.has(name as string);
        const text = JSON.stringify(toJson(value));
        // The table keeps neither templates nor long texts.
        return !/\{[{%]/.test(text) && text.length < 100 && !isDefault(name as string, value, entry.section);
      });
      assert.ok(defaults.length > 1000);
      assert.deepEqual(wrong, []);
    });
  });
}
