import { nearestName } from '../../../core/nearest.js';
import type { Inventory } from '../../../inventory/inventory.js';
import { declaredDefaults } from '../defaults.js';
import type { SettingsReader } from '../settings-reader.js';
import { listDefinitions } from './definitions.js';
import { words } from './section.js';
import { entryFor, VARIABLE_TABLE } from './table.js';

/** The table knows these by a pattern alone. */
const LOGIN_NAMES = words(`
  ansible_become ansible_become_method ansible_become_password ansible_become_user ansible_connection ansible_host
  ansible_password ansible_port ansible_ssh_common_args ansible_ssh_extra_args ansible_ssh_private_key_file ansible_user
`);

/** Kubespray's own names that the table does not list, and that look like a slip. */
const LOOKALIKES = words(`
  access_ip_v6 cni_binary_checksums containerd_archive_checksums etcd_binary_checksums helm_archive_checksums
  kube_pods_subnets
`);

const SYNONYMS: Readonly<Record<string, string>> = {
  k8: 'kube',
  kubernete: 'kube',
  enabled: 'enable',
  cidr: 'subnet',
  addresse: 'addres',
  directory: 'dir',
};

/** The same for names that differ only in case, separators, plurals, synonyms or the order of their words. */
function gist(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .split(/[_.-]+/)
    .map((word) => word.replace(/s$/, ''))
    .map((word) => (Object.hasOwn(SYNONYMS, word) ? SYNONYMS[word]! : word))
    .sort()
    .join('_');
}

function withNeighboursSwapped(name: string): string[] {
  return Array.from(name.slice(1), (next, index) => name.slice(0, index) + next + name[index]! + name.slice(index + 2));
}

/** Stricter than `migrate`'s suggestions: an inventory may well have variables of its own. */
function editsAllowed({ length }: string): number {
  return length < 6 ? 0 : length < 9 ? 1 : 2;
}

/** Gives a function from a name to the known one that it nearly is. */
export function nearMissFinder(): (name: string) => string | undefined {
  const entries = [...VARIABLE_TABLE].filter(([, { treatment }]) => treatment !== 'no-effect');
  const honoured = entries.filter(([, { treatment }]) => treatment === 'honoured').map(([name]) => name);
  const known = new Set([...honoured, ...LOGIN_NAMES, ...entries.map(([name]) => name)]);
  let gists: Map<string, string> | undefined;
  return (name) => {
    if (VARIABLE_TABLE.has(name) || known.has(name) || LOOKALIKES.includes(name)) return undefined;
    gists ??= new Map([...known].reverse().map((each) => [gist(each), each]));
    // Within a family that a pattern stands for, real names lie close together.
    const edits = Math.min(editsAllowed(name), entryFor(name) ? 1 : Infinity);
    return (
      withNeighboursSwapped(name).find((each) => known.has(each)) ??
      gists.get(gist(name)) ??
      nearestName(name, known, name.startsWith('tsprov_') ? undefined : edits)
    );
  };
}

/** Gives a check that warns of each name which is nearly a known one, once for all hosts. */
export function misspellingReporter(inventory: Inventory): (reader: SettingsReader, names: readonly string[]) => void {
  const seen = new Set(declaredDefaults());
  const nearMissOf = nearMissFinder();
  let mentioned: Set<string> | undefined;
  return (reader, names) => {
    for (const name of names) {
      if (seen.has(name)) continue;
      seen.add(name);
      const meant = nearMissOf(name);
      if (!meant) continue;
      // What a template refers to is the user's own variable.
      mentioned ??= new Set(listDefinitions(inventory, new Map(), []).flatMap(({ mentions }) => [...mentions]));
      if (mentioned.has(name)) continue;
      const fields = { message: `tsprov does not know ${name}`, fix: `Did you mean ${meant}?` };
      reader.problem(name, { code: 'variable-unknown', severity: 'warning', hosts: [], ...fields });
    }
  };
}
