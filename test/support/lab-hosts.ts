import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import type { Lab } from '../../src/lab/index.js';
import type { ConnectionPool } from '../../src/transport/pool.js';
import { connectionSettings, rootSettings } from '../../src/transport/settings.js';
import { toValue } from '../../src/values/plain.js';

/** Reads a host's variables from the lab's own files, which hold no templates. */
export function labVariable(lab: Pick<Lab, 'dir' | 'inventory'>, host: string) {
  const { all } = parse(readFileSync(lab.inventory, 'utf8'));
  const groupVars = parse(readFileSync(join(lab.dir, 'group_vars/all/lab.yml'), 'utf8'));
  const variables = { ...all.vars, ...groupVars, ...all.hosts[host] };
  return (name: string) => (name in variables ? toValue(variables[name]) : undefined);
}

/** A lab host as root, over SSH and sudo. */
export function rootOn(pool: ConnectionPool, lab: Pick<Lab, 'dir' | 'inventory'>, host: string) {
  const variable = labVariable(lab, host);
  return pool.host(connectionSettings(host, variable), rootSettings(host, variable));
}
