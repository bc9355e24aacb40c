import type { CollectionFolder } from '../../galaxy/collections/metadata.js';
import type { InstalledRole } from '../../galaxy/roles/installed.js';
import { dumpJson } from '../../values/json.js';
import { toDict } from '../../values/plain.js';
import { dumpYaml } from '../../values/yaml-dump.js';
import { oneLine } from '../style.js';

/** What is installed, by the folder that holds it. */
type Listing<T> = readonly (readonly [folder: string, installed: readonly T[]])[];

export const LIST_FORMATS = ['human', 'yaml', 'json'] as const;

function text(lines: readonly string[]): string {
  return lines.map((line) => `${oneLine(line)}\n`).join('');
}

export function roleList(listing: Listing<InstalledRole>): string {
  const lineOf = ({ name, version }: InstalledRole): string => `- ${name}, ${version ?? '(unknown version)'}`;
  return text(listing.flatMap(([folder, roles]) => [`# ${folder}`, ...roles.map(lineOf)]));
}

export function collectionList(listing: Listing<CollectionFolder>, format: (typeof LIST_FORMATS)[number]): string {
  if (format !== 'human') {
    const versions = (all: readonly CollectionFolder[]): Record<string, { version: string }> =>
      Object.fromEntries(all.map(({ name, version }) => [name, { version }]));
    const data = toDict(Object.fromEntries(listing.map(([folder, all]) => [folder, versions(all)])));
    return `${format === 'json' ? dumpJson(data) : dumpYaml(data)}\n`;
  }
  const all = listing.flatMap(([, collections]) => collections);
  const nameWidth = Math.max('Collection'.length, ...all.map(({ name }) => name.length));
  const versionWidth = Math.max('Version'.length, ...all.map(({ version }) => version.length));
  const row = (name: string, version: string): string => `${name.padEnd(nameWidth)} ${version.padEnd(versionWidth)}`;
  const head = [row('Collection', 'Version'), row('-'.repeat(nameWidth), '-'.repeat(versionWidth))];
  return text(
    listing.flatMap(([folder, found]) => [
      '',
      `# ${folder}`,
      ...head,
      ...found.map((each) => row(each.name, each.version)),
    ]),
  );
}
