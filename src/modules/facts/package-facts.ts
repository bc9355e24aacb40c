import { defineModule, ModuleFailure } from '../../engine/module.js';
import { sh, type Command } from '../../transport/command.js';
import { nonEmptyLines } from '../../transport/probe.js';
import type { PlainRecord } from '../../values/plain.js';
import { probe } from '../support/system-tools.js';

type Package = PlainRecord & { readonly name: string };

interface Manager {
  readonly list: Command;
  parse(listing: string): Package[];
}

const rows = (listing: string): string[][] => nonEmptyLines(listing).map((line) => line.split('\t'));

const MANAGERS: Readonly<Record<string, Manager>> = {
  apt: {
    list: sh`dpkg --print-architecture && dpkg-query -W -f '\${Package}\\t\${Version}\\t\${Architecture}\\t\${Section}\\t\${db:Status-Status}\\n'`,
    parse(listing) {
      const [[native] = [], ...packages] = rows(listing);
      return packages
        .filter(([, , , , status]) => status !== 'not-installed' && status !== 'config-files')
        .map(([name, version, arch, category]) => ({
          name: arch === native || arch === 'all' ? name! : `${name}:${arch}`,
          version,
          arch,
          category,
        }));
    },
  },
  rpm: {
    list: sh`rpm -qa --qf '%{NAME}\\t%{VERSION}\\t%{RELEASE}\\t%{EPOCH}\\t%{ARCH}\\n'`,
    parse: (listing) =>
      rows(listing).map(([name, version, release, epoch, arch]) => ({
        name: name!,
        version,
        release,
        epoch: epoch === '(none)' ? null : Number(epoch),
        arch: arch === '(none)' ? null : arch,
      })),
  },
  apk: {
    list: sh`apk info -v`,
    parse: (listing) =>
      Array.from(listing.matchAll(/^(\S+)-(\S+)-(r\d+)$/gm), ([, name, version, release]) => ({
        name: name!,
        version,
        release,
      })),
  },
};
const ALIASES: Readonly<Record<string, string>> = { dnf: 'rpm', dnf5: 'rpm', yum: 'rpm', zypper: 'rpm' };

export const packageFacts = defineModule({
  name: 'ansible.builtin.package_facts',
  summary: 'Lists the installed packages of apt, rpm and apk.',
  arguments: {
    manager: { type: 'str[]', default: ['auto'] },
    strategy: { type: 'str', choices: ['first', 'all'], default: 'first' },
  },
  async inspect({ manager, strategy }, { host }) {
    const asked = manager.map((name) => name.toLowerCase());
    const names = [
      ...new Set(asked.flatMap((name) => (name === 'auto' ? Object.keys(MANAGERS) : (ALIASES[name] ?? name)))),
    ];
    const unknown = names.filter((name) => !Object.hasOwn(MANAGERS, name));
    if (unknown.length > 0) throw new ModuleFailure(`Unsupported package managers requested: ${unknown.join(', ')}`);

    const listings = await probe(host, Object.fromEntries(names.map((name) => [name, MANAGERS[name]!.list])));
    const found = Object.entries(listings)
      .map(([source, { stdout }]) => MANAGERS[source]!.parse(stdout).map((entry) => ({ ...entry, source })))
      .filter((entries) => entries.length > 0);
    if (found.length === 0)
      throw new ModuleFailure(
        `Could not detect a supported package manager from the following list: ${names.join(', ')}`,
      );

    const packages = Object.create(null) as Record<string, Package[]>;
    for (const entry of strategy === 'first' ? found[0]! : found.flat()) (packages[entry.name] ??= []).push(entry);
    return { result: { ansible_facts: { packages } } };
  },
});
