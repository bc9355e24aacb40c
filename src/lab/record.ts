import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, messageOf } from '../core/errors.js';
import { quote } from '../transport/command.js';
import { recipeKey } from './cache.js';
import type { HostAddresses } from './containers/networks.js';
import type { LabShape } from './options.js';

export interface Endpoint {
  readonly address: string;
  readonly port: number;
}

export interface LabHost extends HostAddresses {
  readonly name: string;
  /** The engine's name for it. */
  readonly container: string;
  /** Where this machine reaches its sshd, and its API server and etcd once there are any. */
  readonly ssh: Endpoint;
  readonly api: Endpoint;
  readonly etcd: Endpoint;
  /** Its addresses on the extra networks that it joined. */
  readonly networks: Readonly<Record<string, HostAddresses>>;
}

/** What all of a lab's containers are made from. */
export interface HostTemplate {
  readonly image: string;
  /** The volume with the images that a node starts with. */
  readonly sharedImages?: string | undefined;
  readonly labels: Record<string, string>;
  readonly privileged: boolean;
  readonly nameservers: readonly string[];
}

/** What `lab.json` in a lab's folder holds. */
export interface LabRecord {
  readonly id: string;
  readonly shape: LabShape;
  readonly hosts: readonly LabHost[];
  /** This machine's address on the main network. */
  readonly gateway: string;
  readonly template?: HostTemplate;
  readonly kubectl?: string | undefined;
}

/** Comes from the folder's path, so that a lab can be removed even after its folder was. */
export function labId(dir: string): string {
  return recipeKey(existsSync(dir) ? realpathSync(dir) : dir).slice(0, 8);
}

export function readRecord(dir: string): LabRecord | undefined {
  const file = join(dir, 'lab.json');
  if (!existsSync(file)) return undefined;
  try {
    const record = JSON.parse(readFileSync(file, 'utf8')) as LabRecord;
    if (typeof record.id !== 'string' || !Array.isArray(record.hosts)) throw new Error('it lists no hosts');
    return record;
  } catch (error) {
    throw new InputError(`this is not the record of a lab: ${messageOf(error)}`, {
      position: { file },
      fix: 'remove the file, run `tsprov lab down`, and start the lab in an empty folder',
    });
  }
}

export function requireRecord(dir: string): LabRecord {
  const record = readRecord(dir);
  if (record) return record;
  throw new InputError(`there is no lab in ${dir}`, { fix: `start one with: tsprov lab up --dir ${quote(dir)}` });
}

export async function writeRecord(dir: string, record: LabRecord): Promise<void> {
  await writeFile(join(dir, 'lab.json'), `${JSON.stringify(record, null, 2)}\n`);
}
