import { join } from 'node:path';
import { InputError } from '../core/errors.js';
import { isFile } from '../core/local-paths.js';
import { positionOf } from '../values/positions.js';
import { pyStr } from '../values/text.js';
import { isDict } from '../values/value.js';
import { compareVersions } from '../values/versions.js';
import type { LoaderServices } from './loader.js';

const KEY = 'requires_ansible';

/** The first release that the lower bounds of a requirement such as `>=2.19,<2.22` allow. */
export function leastVersion(requirement: string): string | undefined {
  const bounds = requirement.matchAll(/(>=|>|~=|==)\s*(\d+)(?:\.(\d+))?(?:\.(\d+))?/g);
  return Array.from(bounds, ([, operator, major, minor = '0', revision = '0']) =>
    [major, minor, Number(revision) + Number(operator === '>')].join('.'),
  )
    .sort(compareVersions)
    .at(-1);
}

/** Says what to set if the folder is a collection that asks for a later ansible-core than the run stands in for. */
export function checkRequiredVersion(services: LoaderServices, folder: string): void {
  const { ansibleVersion, onVersionMismatch } = services;
  const file = join(folder, 'meta/runtime.yml');
  const runtime = onVersionMismatch !== 'ignore' && isFile(file) ? services.readData(file) : null;
  if (!isDict(runtime)) return;
  const requirement = pyStr(runtime.get(KEY) ?? '');
  const least = leastVersion(requirement);
  if (least === undefined || compareVersions(least, ansibleVersion) <= 0) return;
  const position = positionOf(runtime, KEY) ?? { file };
  const message = `The collection in ${folder} does not support Ansible version ${ansibleVersion}: it requires ${requirement}`;
  const fix = `Set TSPROV_ANSIBLE_VERSION=${least}.`;
  if (onVersionMismatch === 'error') throw new InputError(message, { position, fix });
  services.emit({ type: 'warning', message: `${message}. ${fix}`, position });
}
