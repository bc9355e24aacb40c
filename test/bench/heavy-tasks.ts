// Tasks that are large in one respect: bytes, files, items, rounds of a hash, or variables.
import assert from 'node:assert/strict';
import { randomBytes, randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Lab } from '../../src/lab/index.js';
import { temporaryLab } from '../support/lab.js';
import { inScratchFolder, inSeconds, medians, printRow, ratio, timed, tsprovUsage, type Usage } from './measure.js';
import { ansibleSettings } from './peers.js';
import { delayingRelay } from './relay.js';
import { SHAPE_NAMES, variableFile } from './variable-files.js';

const ROUND_TRIP_MS = 50;
const REPEATS = 3;
const ITEMS = 200;
/** Ansible takes minutes over all of them. */
const ANSIBLE_ITEMS = 20;
const DOWNLOAD_MIB = 64;
const HASHES = 10;

/** Runs a play on the host, and fails unless that many tasks changed something. */
type Tool = (play: object, changes: number) => Promise<Usage>;

interface Bench {
  readonly lab: Lab;
  readonly scratch: string;
  readonly tsprov: Tool;
  readonly ansible: Tool | undefined;
}

const WITH_USAGE = `import resource, subprocess, sys
code = subprocess.call(sys.argv[1:])
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print('usage', used.ru_utime + used.ru_stime, used.ru_maxrss, file=sys.stderr)
sys.exit(code)`;

async function ansibleUsage(folder: string, scratch: string, args: readonly string[]): Promise<Usage> {
  const words = ['-c', WITH_USAGE, join(folder, 'ansible-playbook'), ...args];
  const run = await timed(join(folder, 'python'), words, { env: ansibleSettings(scratch, 1) });
  const [, cpu, peak] = /^usage (\S+) (\d+)$/m.exec(run.stderr)!;
  return { ...run, cpuSeconds: Number(cpu), mebibytes: Number(peak) / 1024 };
}

function benchOn(lab: Lab, scratch: string, port: number): Bench {
  const vars = {
    ansible_host: '127.0.0.1',
    ansible_port: port,
    ansible_user: 'ops',
    ansible_ssh_private_key_file: lab.privateKey,
    ansible_ssh_common_args: `-o UserKnownHostsFile=${scratch}/known_hosts -o StrictHostKeyChecking=accept-new`,
    ansible_python_interpreter: '/usr/bin/python3',
  };
  const toolOf =
    (run: (args: string[]) => Promise<Usage>): Tool =>
    async (play, changes) => {
      const playbook = join(scratch, 'play.json');
      writeFileSync(playbook, JSON.stringify([{ hosts: 'all', gather_facts: false, vars, ...play }]));
      const usage = await run(['-i', 'far,', playbook]);
      assert.match(usage.stdout, new RegExp(`^far +: ok=[1-9]\\d* +changed=${changes} `, 'm'));
      return usage;
    };
  const folder = process.env.TSPROV_ANSIBLE;
  const ansible = folder ? toolOf((args) => ansibleUsage(folder, scratch, args)) : undefined;
  return { lab, scratch, tsprov: toolOf((args) => tsprovUsage(['playbook', ...args])), ansible };
}

/** tsprov's median and Ansible's single run, as cells. */
async function compare<T extends { seconds: number }>(
  { tsprov, ansible }: Bench,
  name: string,
  work: (tool: Tool) => Promise<T>,
  cells: (run: T) => string[],
): Promise<void> {
  const [own] = await medians(REPEATS, [() => work(tsprov)]);
  printRow(name, ...cells(own!), ...(ansible ? cells(await work(ansible)) : ['not measured']));
}

/** How far a counter on the host has moved during the work. */
async function onHost(lab: Lab, counter: string, work: () => Promise<Usage>): Promise<Usage & { moved: number }> {
  const read = async (): Promise<number> => Number(await lab.output('node1', counter));
  const before = await read();
  return { ...(await work()), moved: (await read()) - before };
}

const BYTES = 'cd /sys/class/net/eth0/statistics; echo $(($(cat rx_bytes) + $(cat tx_bytes)))';
const CPU_MICROSECONDS = `cd /sys/fs/cgroup; sed -n 's/^usage_usec //p' cpu.stat 2>/dev/null | grep . ||
echo $(($(cat cpuacct/cpuacct.usage) / 1000))`;

async function downloads(bench: Bench): Promise<void> {
  const { lab } = bench;
  await lab.output(
    'node1',
    `mkdir /srv/web && cd /srv/web && head -c ${DOWNLOAD_MIB}M /dev/urandom >file && tar -cf file.tar file
setsid python3 -m http.server --bind 127.0.0.1 8000 </dev/null >/dev/null 2>&1 &
curl -sI --retry 9 --retry-connrefused 127.0.0.1:8000`,
  );
  const url = 'http://127.0.0.1:8000/file.tar';
  printRow(`${DOWNLOAD_MIB} MiB`, 'time', 'over SSH', "Ansible's time", 'over SSH');
  for (const task of [{ get_url: { url, dest: '~' } }, { unarchive: { src: url, dest: '~', remote_src: true } }]) {
    const work = async (tool: Tool): Promise<Usage & { moved: number }> => {
      await lab.output('node1', 'rm -f /home/ops/file*');
      return onHost(lab, BYTES, () => tool({ tasks: [task] }, 1));
    };
    await compare(bench, Object.keys(task)[0]!, work, (run) => [
      inSeconds(run.seconds),
      `${Math.round(run.moved / 1000)} kB`,
    ]);
  }
}

async function manyFiles(bench: Bench): Promise<void> {
  const { scratch, tsprov, ansible } = bench;
  for (const count of [ITEMS, ANSIBLE_ITEMS]) {
    mkdirSync(join(scratch, `tree${count}`));
    for (let item = 0; item < count; item++)
      writeFileSync(join(scratch, `tree${count}`, String(item)), randomBytes(100 + 4 * item).toString('base64'));
  }
  const each = (count: number, task: object): object => ({ ...task, loop: `{{ range(${count}) | list }}` });
  const placed = (count: number): object => ({ src: `tree${count}/{{ item }}`, dest: `~/tree${count}/{{ item }}` });
  const rows: Record<string, (count: number) => object> = {
    'copy of a folder, new': (count) => ({ copy: { src: `tree${count}`, dest: `~/${randomUUID()}/` } }),
    'copy of a folder, unchanged': (count) => ({ copy: { src: `tree${count}`, dest: '~/' } }),
    'loop of file, unchanged': (count) => each(count, { file: { path: `~/tree${count}/{{ item }}`, owner: 'ops' } }),
    'loop of copy, unchanged': (count) => each(count, { copy: placed(count) }),
    'loop of template, unchanged': (count) => each(count, { template: placed(count) }),
  };
  for (const count of [ITEMS, ANSIBLE_ITEMS]) await tsprov({ tasks: [rows['copy of a folder, unchanged']!(count)] }, 1);
  printRow(`${ITEMS} files`, 'time', 'against ping', `Ansible, ${ANSIBLE_ITEMS}`);
  for (const [name, task] of Object.entries(rows)) {
    const run = (tool: Tool, count: number): Promise<Usage> =>
      tool({ tasks: [task(count)] }, Number(name.endsWith('new')));
    const [own, ping] = await medians(REPEATS, [() => run(tsprov, ITEMS), () => tsprov({ tasks: [{ ping: {} }] }, 0)]);
    const peer = ansible ? inSeconds((await run(ansible, ANSIBLE_ITEMS)).seconds) : 'not measured';
    printRow(name, inSeconds(own!.seconds), ratio(own!.seconds, ping!.seconds), peer);
  }
}

async function checksums(bench: Bench): Promise<void> {
  printRow('find with checksums', "host's CPU", "Ansible's");
  for (const [count, size] of [
    [200, 1],
    [5000, 4],
    [20, 16_384],
  ] as const) {
    const paths = `/srv/find${count}`;
    await bench.lab.output(
      'node1',
      `mkdir ${paths}; head -c ${count * size}K /dev/urandom | split -a 4 -b ${size}K - ${paths}/`,
    );
    const that = `found.files | map(attribute='checksum') | unique | length == ${count}`;
    const tasks = [{ find: { paths, get_checksum: true }, register: 'found' }, { assert: { that } }];
    const work = (tool: Tool): ReturnType<typeof onHost> =>
      onHost(bench.lab, CPU_MICROSECONDS, () => tool({ tasks }, 0));
    await compare(bench, `${count} files of ${size} KiB`, work, ({ moved }) => [inSeconds(moved / 1e6)]);
  }
}

async function hashes(bench: Bench): Promise<void> {
  printRow('password_hash', 'time', 'CPU', "Ansible's time", 'CPU');
  for (const count of [1, HASHES]) {
    const tasks = [
      { debug: { msg: "{{ ('word' ~ item) | password_hash('sha512') }}" }, loop: [...Array(count).keys()] },
    ];
    const cells = (run: Usage): string[] => [run.seconds, run.cpuSeconds].map(inSeconds);
    await compare(bench, `${count} of sha512`, (tool) => tool({ tasks }, 0), cells);
  }
}

async function variables(bench: Bench): Promise<void> {
  printRow('a variable file', 'time', 'memory', "Ansible's time", 'memory');
  for (const [shape, megabytes] of [
    ['records', 1],
    ['records', 5],
    ...SHAPE_NAMES.map((name) => [name, 10] as const),
  ] as const) {
    const { text, length } = variableFile(shape, megabytes * 1e6);
    writeFileSync(join(bench.scratch, 'large'), `${text}\n`);
    const play = {
      vars: { base: '/home' },
      vars_files: ['large'],
      tasks: [{ assert: { that: `data | length == ${length}` } }],
    };
    // Ansible takes minutes and gigabytes over 10 MB.
    const tools = megabytes === 1 ? bench : { ...bench, ansible: undefined };
    const cells = (run: Usage): string[] => [inSeconds(run.seconds), `${Math.round(run.mebibytes)} MiB`];
    await compare(tools, `${megabytes} MB of ${shape}`, (tool) => tool(play, 0), cells);
  }
}

export async function benchHeavyTasks(): Promise<void> {
  const { lab, remove } = await temporaryLab({ kind: 'ssh', python: true, nodes: 1 });
  const relay = await delayingRelay(lab.hosts[0]!.ssh, ROUND_TRIP_MS);
  try {
    await inScratchFolder(async (scratch) => {
      for (const rows of [downloads, manyFiles, checksums, hashes, variables])
        await rows(benchOn(lab, scratch, relay.port));
    });
  } finally {
    relay.close();
    await remove();
  }
}
