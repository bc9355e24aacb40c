import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { Option, type Command } from 'commander';
import type { ActivityEvent } from '../core/events.js';
import type { Lab } from '../lab/index.js';
import { hostKinds, labDirectory, unknownHost, type HostKind } from '../lab/options.js';
import { requirePrograms } from '../lab/programs.js';
import { requireRecord } from '../lab/record.js';
import { quote } from '../transport/command.js';
import { newCommand } from './common/new-command.js';
import { collect, positiveNumber } from './flags/values.js';
import type { LabRunFlags } from './lab/run.js';
import { INTERRUPTED, patientInterruptSignal } from './terminal/interrupt.js';

interface UpFlags {
  readonly dir: string;
  readonly nodes: number;
  readonly controlPlanes?: number;
  readonly kind: HostKind;
  readonly python?: boolean;
  readonly package?: string[];
  readonly ipv6?: boolean;
  readonly network?: string[];
  readonly publishPorts?: boolean;
  readonly kubeVersion?: string;
  readonly etcdVersion?: string;
}

function report(event: ActivityEvent): void {
  if (event.type === 'transfer' || event.type === 'wait-ended') return;
  process.stderr.write(`${event.type === 'waiting' ? `Waiting for ${event.pending}` : event.message}\n`);
}

function summary(lab: Lab): string {
  return [
    ...lab.hosts.map(({ name, address }) => `${name}  ${address}`),
    '',
    `Inventory:  ${lab.inventory}`,
    ...(lab.kind === 'node' ? [`kubectl:    ${lab.kubectl}`] : []),
    `Log in:     tsprov lab ssh --dir ${quote(lab.dir)} node1`,
    `Remove:     tsprov lab down --dir ${quote(lab.dir)}`,
    '',
  ].join('\n');
}

async function up({ package: packages, network, ...flags }: UpFlags): Promise<number> {
  const { createLab } = await import('../lab/index.js');
  const signal = patientInterruptSignal();
  const networks = network?.map((name) => ({ name }));
  try {
    process.stdout.write(summary(await createLab({ ...flags, packages, networks, emit: report, signal })));
    return 0;
  } catch (error) {
    if (!signal.aborted) throw error;
    process.stderr.write('Interrupted.\n');
    return INTERRUPTED;
  }
}

async function down(dir: string): Promise<number> {
  const { removeLab } = await import('../lab/index.js');
  const count = await removeLab(dir);
  process.stdout.write(
    count === 0 ? `No hosts belong to ${dir}.\n` : `Removed ${count} host${count > 1 ? 's' : ''}.\n`,
  );
  return 0;
}

async function replace(dir: string, host: string): Promise<void> {
  const { openLab } = await import('../lab/index.js');
  await (await openLab(dir)).replace(host, patientInterruptSignal());
  process.stdout.write(`${host} is blank.\n`);
}

async function ssh(dir: string, host: string, command: readonly string[]): Promise<number> {
  const path = labDirectory(dir);
  const names = requireRecord(path).hosts.map(({ name }) => name);
  if (!names.includes(host)) throw unknownHost(host, names);
  await requirePrograms({ ssh: 'openssh-client' }, { emit: report });
  const { status } = spawnSync('ssh', ['-F', join(path, 'ssh_config'), '--', host, ...command], { stdio: 'inherit' });
  return status ?? INTERRUPTED;
}

export async function main(argv: string[]): Promise<number> {
  let exitCode = 0;
  const lab = newCommand(
    'tsprov lab',
    'Throwaway hosts in containers.',
    'tsprov lab up --nodes 3 --dir lab',
    'tsprov lab ssh --dir lab node2',
    'tsprov lab down --dir lab',
    'tsprov lab run --load-image app:test -- npm test',
  );
  const subcommand = (name: string, description: string): Command =>
    lab.command(name).description(description).option('--dir <folder>', "the lab's inventory and keys", 'lab');

  subcommand('up', 'start bare hosts and write their inventory')
    .option('--nodes <count>', 'how many hosts', positiveNumber, 3)
    .option('--control-planes <count>', 'how many of them run the control plane (default: 1)', positiveNumber)
    .addOption(new Option('--kind <kind>', 'what the hosts can run').choices(hostKinds).default('node'))
    .option('--python', 'add Python, for comparing with Ansible')
    .option('--package <name>', 'add a Debian package to the hosts (repeatable)', collect)
    .option('--ipv6', 'give the hosts IPv6 addresses too')
    .option('--network <name>', 'join the hosts to another network (repeatable)', collect)
    .option('--publish-ports', 'reach the hosts through ports on 127.0.0.1')
    .option('--kube-version <version>', 'the Kubernetes that the inventory asks for')
    .option('--etcd-version <version>', 'the etcd that the inventory asks for')
    .action(async (flags: UpFlags) => void (exitCode = await up(flags)));
  subcommand('down', 'remove the hosts').action(async ({ dir }) => void (exitCode = await down(dir)));
  subcommand('replace', 'put a blank host in the place of one')
    .argument('<host>', 'the host, which loses its disk')
    .action((host: string, { dir }) => replace(dir, host));
  subcommand('ssh', 'log in to a host, or run a command on it')
    .argument('[host]', 'the host', 'node1')
    .argument('[command...]', 'the command; put -- before one that has options')
    .action(async (host, command, { dir }) => void (exitCode = await ssh(dir, host, command)));
  lab
    .command('run')
    .description('build a test cluster, run a program beside it, and remove it')
    .argument('<program...>', 'the program and its arguments; put -- before it')
    .option('--nodes <count>', 'how many hosts', positiveNumber, 3)
    .option('--control-planes <count>', 'how many of them run the control plane (default: 1)', positiveNumber)
    .addOption(
      new Option('--etcd-only', 'etcd on every host, and no Kubernetes').conflicts(['loadImage', 'controlPlanes']),
    )
    .option(
      '-e, --extra-vars <variables>',
      'set inventory variables: key=value, YAML, JSON or @file (repeatable)',
      collect,
    )
    .option('--keep', 'leave the cluster running after a failure')
    .option('--logs <folder>', "save the hosts' logs there at the end")
    .option('--load-image <name>', "copy an image of this machine's Docker into the nodes (repeatable)", collect)
    .option('--kube-version <version>', 'the Kubernetes to install')
    .option('--etcd-version <version>', 'the etcd to install')
    .action(async (program: string[], flags: LabRunFlags) => {
      exitCode = await (await import('./lab/run.js')).runWithLab(program, flags);
    });

  await lab.parseAsync(argv, { from: 'user' });
  return exitCode;
}
