import { existsSync, readFileSync, statfsSync } from 'node:fs';
import { homedir } from 'node:os';
import { FindingsError } from '../core/errors.js';
import { finding, hasErrors, type Finding } from '../core/findings.js';
import type { LabContext } from './options.js';

/** What Kubernetes nodes need of the machine whose kernel they share. */
export interface MachineState {
  readonly hasBridgeNetfilter: boolean;
  readonly inotifyInstances: number;
  readonly inotifyWatches: number;
  readonly freeBytes: number;
}

const gibibyte = 1024 ** 3;

export function machineFindings(machine: MachineState, nodes: number): Finding[] {
  const neededGibibytes = 2 + nodes;
  const problems = [
    !machine.hasBridgeNetfilter && {
      message: 'the kernel module br_netfilter is not loaded, so pods could not reach services',
      fix: 'sudo modprobe br_netfilter',
    },
    machine.freeBytes < neededGibibytes * gibibyte && {
      message: `the nodes need ${neededGibibytes} GiB of disk, and ${Math.floor(machine.freeBytes / gibibyte)} are free`,
      fix: 'free some; `docker system df` shows what the engine holds',
    },
    machine.inotifyInstances < 40 * nodes && {
      severity: 'warning' as const,
      message: `the kubelets may run out of inotify instances (${machine.inotifyInstances})`,
      fix: 'sudo sysctl fs.inotify.max_user_instances=512',
    },
    machine.inotifyWatches < 16384 * nodes && {
      severity: 'warning' as const,
      message: `the kubelets may run out of inotify watches (${machine.inotifyWatches})`,
      fix: 'sudo sysctl fs.inotify.max_user_watches=524288',
    },
  ];
  return problems.flatMap((problem) => (problem ? [finding({ code: 'lab-unavailable', ...problem })] : []));
}

/** The lab changes nothing in this machine's kernel: it names the command instead. */
export function checkMachine(nodes: number, engineDir: string, { emit }: LabContext): void {
  const limit = (name: string): number => Number(readFileSync(`/proc/sys/fs/inotify/${name}`, 'utf8'));
  const { bavail, bsize } = statfsSync(existsSync(engineDir) ? engineDir : homedir());
  const machine = {
    hasBridgeNetfilter: existsSync('/proc/sys/net/bridge/bridge-nf-call-iptables'),
    inotifyInstances: limit('max_user_instances'),
    inotifyWatches: limit('max_user_watches'),
    freeBytes: bavail * bsize,
  };
  const findings = machineFindings(machine, nodes);
  if (hasErrors(findings)) throw new FindingsError(findings);
  for (const { message, fix } of findings) emit?.({ type: 'warning', message: `${message}; run: ${fix}` });
}
