import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { folderEntries, isFile, isFolder } from '../../core/local-paths.js';
import { toDict } from '../../values/plain.js';
import { dumpYaml } from '../../values/yaml-dump.js';
import { readFields, versionText } from '../data-files.js';

const INSTALL_NOTE = 'meta/.galaxy_install_info';

export interface InstalledRole {
  readonly name: string;
  readonly folder: string;
  readonly version: string | undefined;
}

export function metaFile(folder: string, name: 'main' | 'requirements' = 'main'): string | undefined {
  return ['yml', 'yaml'].map((extension) => join(folder, 'meta', `${name}.${extension}`)).find(isFile);
}

export function installedRole(parent: string, name: string): InstalledRole | undefined {
  const folder = join(parent, name);
  if (metaFile(folder) === undefined) return undefined;
  const note = join(folder, INSTALL_NOTE);
  return { name, folder, version: isFile(note) ? versionText(readFields(note, 'a note of an install')) : undefined };
}

export function installedRoles(parent: string): InstalledRole[] {
  return folderEntries(parent)
    .filter(isFolder)
    .flatMap((folder) => installedRole(parent, basename(folder)) ?? []);
}

/** In Ansible's form, so that either program knows what the other has installed. */
export function noteInstall(folder: string, version: string | undefined): void {
  const note = join(folder, INSTALL_NOTE);
  mkdirSync(join(folder, 'meta'), { recursive: true });
  // The archive may have a link of that name.
  rmSync(note, { force: true });
  writeFileSync(note, dumpYaml(toDict({ install_date: new Date().toUTCString(), version: version ?? '' })));
}
