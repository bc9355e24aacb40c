import type { Command } from '../../../transport/command.js';
import type { HostReader } from '../../../transport/host.js';
import { nonEmptyLines } from '../../../transport/probe.js';
import type { PlainRecord } from '../../../values/plain.js';
import { checked, probe, readTool, words } from '../../support/system-tools.js';
import { dnf, type DnfArguments } from './dnf-arguments.js';
import { fullName } from './rpm-database.js';

const FORMAT = '%{name} %{epoch} %{version} %{release} %{arch} %{repoid}\\n';

function describePackage(line: string): PlainRecord {
  const [name = '', epoch = '0', version = '', release = '', arch = '', repo] = words(line);
  const nevra = fullName({ name, epoch, version, release, arch });
  const state = repo === '@System' ? 'installed' : 'available';
  return { name, epoch, version, release, arch, repo, nevra, envra: nevra, yumstate: state };
}

/** The answer to the `list` option: a kind of package, `repos`, or a package spec. */
export async function listPackages(host: HostReader, args: DnfArguments, what: string): Promise<PlainRecord[]> {
  if (what === 'repos' || what === 'repositories') {
    const [, ...rows] = nonEmptyLines(checked(await readTool(host, dnf(args, '-q', 'repolist'))).stdout);
    return rows.map((row) => ({ repoid: words(row)[0], state: 'enabled' }));
  }
  const query = (...selection: string[]): Command => dnf(args, '-q', 'repoquery', '--qf', FORMAT, ...selection);
  const kind = what === 'updates' ? 'upgrades' : what;
  const isKind = ['installed', 'upgrades', 'available'].includes(kind);
  const { first, second } = await probe(host, {
    first: isKind ? query(`--${kind}`) : query('--installed', what),
    second: isKind ? undefined : query(what),
  });
  return nonEmptyLines(checked(first).stdout + checked(second).stdout).map(describePackage);
}
