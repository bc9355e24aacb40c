// A run of each command, from start to exit.
import { CLI, inScratchFolder, timed } from '../measure.js';
import { writeClusterInventory } from '../cluster-inventory.js';
import { numbered } from './modules.js';
import { writeFiles } from './playbooks.js';
import { NEAR, NEAR_AND_FAR, type Batch } from './table.js';
import type { Target } from './target.js';
import { runWork, type Work } from './tools.js';

/** Writes its input into `folder`, where the command then runs. */
type OfflineCase = (scale: number, folder: string) => Work | Promise<Work>;

const beside = (command: string, peer: string, ...args: string[]): Work => ({
  'command line': [command, ...args],
  peer: [peer, ...args],
});

function playbook(scale: number, folder: string): string {
  const task = (index: number): string => `    - name: Task ${index}\n      file: { path: "/srv/{{ ${index} }}" }\n`;
  const play = (index: number): string =>
    `- name: Play ${index}\n  hosts: all\n  tasks:\n${numbered(20, task).join('')}`;
  writeFiles(folder, { 'site.yml': numbered(5 * scale, play).join('') });
  return 'site.yml';
}

function vault(action: string, scale: number, folder: string): Work {
  writeFiles(folder, { password: 'secret\n', 'secrets.yml': 'key: some secret value\n'.repeat(5000 * scale) });
  return beside('vault', 'ansible-vault', action, '--vault-password-file', 'password', 'secrets.yml');
}

const hosts = (scale: number, folder: string): string[] => ['-i', writeClusterInventory(folder, 50 * scale)];

export const OFFLINE_CASES: Record<string, OfflineCase> = {
  completion: () => ({ 'command line': ['completion', 'bash'] }),
  'exec debug': (scale, folder) =>
    beside('exec', 'ansible', 'all', '-i', writeClusterInventory(folder, 10 * scale), '-m', 'debug'),
  'galaxy list': (scale, folder) => {
    const role = (index: number): string[] => [`roles/role${index}/meta/main.yml`, 'dependencies: []\n'];
    writeFiles(folder, Object.fromEntries(numbered(20 * scale, role)));
    return beside('galaxy', 'ansible-galaxy', 'role', 'list', '-p', 'roles');
  },
  graph: (scale, folder) => ({ 'command line': ['graph', playbook(scale, folder)] }),
  init: (scale) => ({ 'command line': ['init', '-u', 'ops', ...numbered(10 * scale, (index) => `10.0.0.${index}`)] }),
  'inventory --graph': (scale, folder) => beside('inventory', 'ansible-inventory', ...hosts(scale, folder), '--graph'),
  'inventory --list': (scale, folder) => beside('inventory', 'ansible-inventory', ...hosts(scale, folder), '--list'),
  migrate: (scale, folder) => ({ 'command line': ['migrate', ...hosts(scale, folder)] }),
  'playbook --list-tasks': (scale, folder) =>
    beside('playbook', 'ansible-playbook', ...hosts(1, folder), '--list-tasks', playbook(scale, folder)),
  schema: () => ({ 'command line': ['schema'] }),
  validate: (scale, folder) => {
    const args = hosts(scale, folder);
    return { 'command line': ['validate', ...args], API: ['validate', { inventory: args[1] }] };
  },
  'vault decrypt': async (scale, cwd) => {
    const work = vault('decrypt', scale, cwd);
    await timed(process.execPath, [CLI, ...work['command line'].with(1, 'encrypt')], { cwd });
    return work;
  },
  'vault encrypt': (scale, folder) => vault('encrypt', scale, folder),
};

const cluster =
  (words: string, call?: string, options?: object) =>
  (inventory: string): Work => ({
    'command line': [...words.split(' '), '-i', inventory],
    API: call ? [call, { inventory, ...options }] : undefined,
  });

/** In the order of a cluster's life, on one member of etcd. The size is that of its data. */
export const CLUSTER_CASES: Record<string, (inventory: string) => Work> = {
  'exec ping': (inventory) => beside('exec', 'ansible', 'all', '-i', inventory, '-m', 'ping'),
  apply: cluster('apply --tags etcd', 'apply', { etcdOnly: true }),
  plan: cluster('plan --tags etcd', 'plan', { etcdOnly: true }),
  doctor: cluster('doctor', 'doctor'),
  status: cluster('status', 'status'),
  'certs list': cluster('certs list'),
  'etcd snapshot': cluster('etcd snapshot saved.db', 'snapshot', { file: 'saved.db' }),
  'etcd defrag': cluster('etcd defrag'),
};

export const UNTIMED_COMMANDS: Record<string, readonly string[]> = {
  'needs Kubernetes, or its files and images': ['bundle', 'kubeconfig'],
  'needs a cluster of several hosts, which each run would use up or restart': ['remove-node', 'reset', 'roll'],
  "takes the container engine's time": ['lab'],
};

async function timeEach(names: readonly string[], run: (name: string, folder: string) => ReturnType<typeof runWork>) {
  const seconds = new Map<string, number>();
  for (const name of names) {
    const done = await inScratchFolder((folder) => run(name.replace('command ', ''), folder));
    if (done) seconds.set(name, done.seconds);
  }
  return seconds;
}

const namesOf = (cases: object): string[] => Object.keys(cases).map((name) => `command ${name}`);

/** Keeps that many values of 1 MB, and no history. */
const fillEtcd = (count: number): string => `set -e -a; . /etc/etcd.env; PATH=$PATH:/usr/local/bin
  etcdctl del --prefix width
  for n in $(seq ${count}); do head -c 750000 /dev/urandom | base64 | etcdctl put width$n; done
  etcdctl compact --physical $(etcdctl get width -w fields | sed -n 's/^"Revision" : //p'); etcdctl defrag`;

export function commandBatches(target: Target): Batch[] {
  let filled: number | undefined;
  const offline: Batch = {
    names: namesOf(OFFLINE_CASES),
    settings: NEAR,
    run: (names, { scale }, tool) =>
      timeEach(names, async (name, folder) => runWork(await OFFLINE_CASES[name]!(scale, folder), tool, folder)),
  };
  const onCluster: Batch = {
    names: namesOf(CLUSTER_CASES),
    settings: NEAR_AND_FAR,
    async run(names, { scale, roundTripMs }, tool) {
      if (!filled)
        await timed(process.execPath, [CLI, ...CLUSTER_CASES.apply!(await target.inventory(0))['command line']]);
      if (filled !== scale) await target.run(fillEtcd(2 * (filled = scale)));
      const inventory = await target.inventory(roundTripMs);
      return timeEach(names, (name, folder) => runWork(CLUSTER_CASES[name]!(inventory), tool, folder));
    },
  };
  return [offline, onCluster];
}
