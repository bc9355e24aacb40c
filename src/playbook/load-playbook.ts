import { dirname, resolve } from 'node:path';
import { InputError } from '../core/errors.js';
import { expandHome, isFile } from '../core/local-paths.js';
import type { SourcePosition } from '../core/source.js';
import { pyStr } from '../values/text.js';
import { warnOfPythonPlugins } from './check-plugins.js';
import { installAdvice, splitFullName } from './collections.js';
import { checkDepth, emptyContext, inherit } from './context.js';
import { didYouMean, Fields, locatedItems, type Located } from './fields.js';
import { findInCollection } from './find-role.js';
import { PLAYBOOK_IMPORT_KEYWORDS } from './keywords.js';
import { loadPlay, type Imported } from './load-play.js';
import { missingFile, staticName, type LoaderServices } from './loader.js';
import { bareSettings } from './bare-play.js';
import { checkRequiredVersion } from './required-version.js';
import type { Play, Playbook } from './tree.js';

const IMPORT_KEY = /^(ansible\.(builtin|legacy)\.)?import_playbook$/;

export const NOT_IMPORTED: Imported = { vars: new Map(), when: [], tags: [] };

/** Reads a playbook with all that it imports. Throws InputError for whatever cannot be run. */
export function loadPlaybook(services: LoaderServices, path: string): Playbook {
  const plays = loadPlays(services, findPlaybook(services, path, '.', undefined), NOT_IMPORTED, 0);
  plays.forEach((play, index) => checkNeeds(play, plays.slice(0, index)));
  return { path, plays };
}

function findPlaybook(services: LoaderServices, name: string, folder: string, position?: SourcePosition): string {
  const path = resolve(folder, expandHome(name));
  if (isFile(path)) return path;
  for (const extension of ['.yml', '.yaml']) {
    const stem = findInCollection(services, folder, name, 'playbooks', (candidate) => isFile(candidate + extension));
    if (stem !== undefined) return stem + extension;
  }
  const [collection] = /\.ya?ml$/.test(name) ? [] : (splitFullName(name) ?? []);
  throw missingFile(`the playbook: ${name} could not be found`, position, collection && installAdvice(collection));
}

function loadPlays(services: LoaderServices, file: string, imported: Imported, depth: number): Play[] {
  services.library.addPlaybookFolder(dirname(file));
  warnOfPythonPlugins(services, dirname(file));
  checkRequiredVersion(services, dirname(file).replace(/\/playbooks$/, ''));
  const entries = locatedItems(services.readData(file), { file }, 'plays');
  if (entries.length === 0) {
    throw new InputError('A playbook must contain at least one play, and this one is empty', {
      position: { file, line: 1 },
      fix: 'Add a play, starting "- hosts: all".',
    });
  }
  return entries.flatMap((entry) => {
    const key = new Fields(entry, 'a play').keys().find((name) => IMPORT_KEY.test(name));
    return key === undefined
      ? [loadPlay(services, entry, imported)]
      : loadImport(services, entry, key, imported, depth);
  });
}

function loadImport(services: LoaderServices, entry: Located, key: string, outer: Imported, depth: number): Play[] {
  const fields = new Fields(entry, 'import_playbook');
  fields.allowOnly(new Set([...PLAYBOOK_IMPORT_KEYWORDS, key]));
  const { position } = fields;
  checkDepth(depth, position);
  const vars = new Map([...fields.variables(), ...outer.vars]);
  const context = inherit({ ...emptyContext({ ...bareSettings(position), vars }), ...outer, vars: [] }, fields);
  const loader = { services, contents: { publicRoles: [], handlers: [] } };
  const name = staticName(loader, fields.get(key) ?? '', context, position).trim();
  const file = findPlaybook(services, name, dirname(position.file), position);
  return loadPlays(services, file, { vars, when: context.when, tags: context.tags }, depth + 1);
}

function checkNeeds({ needs = [], position }: Play, earlier: readonly Play[]): void {
  const names = earlier.map(({ name }) => pyStr(name));
  const unknown = needs.find((name) => !names.includes(name));
  if (unknown === undefined) return;
  throw new InputError(`tsprov_needs lists '${unknown}', which is not the name of an earlier play`, {
    position,
    fix: didYouMean(unknown, names) ?? 'List only plays that are written above this one.',
  });
}
