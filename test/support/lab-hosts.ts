import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import type { Lab } from '../../src/lab/index.js';
import type { LabHost } from '../../src/lab/record.js';
import type { ConnectionPool } from '../../src/transport/pool.js';
import { connectionSettings, rootSettings } from '../../src/transport/settings.js';
import { toValue } from '../../src/values/plain.js';

type Host = Pick<LabHost, 'name' | 'address' | 'ssh' | 'api'>;

/** What containers and guests have in common. */
export interface LabHosts extends Pick<Lab, 'dir' | 'inventory' | 'gateway' | 'output'> {
  readonly hosts: readonly Host[];
  host(name: string): Host;
}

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
