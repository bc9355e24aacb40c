// The bench playbook on some hosts, the same for tsprov, its peers and the floor.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../../src/core/package-files.js';
import type { Hosts, Server } from './hosts.js';
import { tsprovUsage, type Timed, type Usage } from './measure.js';

export const SERVICES = 10;
/** Each service has a folder, two files and a line. The handler runs once. */
export const CHANGES = { first: 4 * SERVICES + 1, unchanged: 0 };

export type Pass = keyof typeof CHANGES;

export interface Site {
  readonly hosts: Hosts;
  readonly names: readonly { readonly server: Server; readonly root: string }[];
  /** For `ansible-playbook` and `tsprov playbook` alike. */
  readonly args: readonly string[];
}

/** Inventory names that are dealt out to the servers, each with a folder that does not exist yet. */
export function newSite(scratch: string, hosts: Hosts, count = hosts.servers.length): Site {
  const id = randomUUID();
  const names = Array.from({ length: count }, (_, index) => ({
    server: hosts.servers[index % hosts.servers.length]!,
    root: `${hosts.folder}/${id}/host${index}`,
  }));
  const entries = names.map(({ server, root }, index) => [
    `host${index}`,
    { ansible_host: server.address, ansible_port: server.port, own_root: root },
  ]);
  const vars = {
    ansible_user: hosts.user,
    ansible_ssh_private_key_file: hosts.privateKey,
    ansible_ssh_common_args: `-o UserKnownHostsFile=${hosts.knownHosts} -o IdentitiesOnly=yes`,
    ansible_python_interpreter: '/usr/bin/python3',
    // With a hundred names on each, the servers are slow to greet.
    ansible_ssh_timeout: 120,
  };
  const inventory = join(scratch, `${id}.json`);
  writeFileSync(inventory, JSON.stringify({ all: { hosts: Object.fromEntries(entries), vars } }));
  const playbook = packageFile('test/bench/converge/converge.yml');
  return { hosts, names, args: ['-i', inventory, '-e', '{"root": "{{ own_root }}"}', playbook] };
}

/** A run counts only if every host has done all of the work. */
export function checkRecap<T extends Timed>({ names }: Site, pass: Pass, run: T): T {
  const changes = Array.from(run.stdout.matchAll(/^host\d+ +: ok=\d+ +changed=(\d+) /gm), ([, count]) => Number(count));
  assert.deepEqual(changes, Array(names.length).fill(CHANGES[pass]));
  return run;
}

export async function runTsprov(site: Site, pass: Pass, ...flags: string[]): Promise<Usage> {
  return checkRecap(site, pass, await tsprovUsage(['playbook', ...flags, ...site.args]));
}
