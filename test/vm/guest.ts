import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { cp, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { labArtifacts, type ArtifactRequest } from '../../src/lab/artifacts/index.js';
import { outputOf, type ExecResult } from '../../src/lab/exec-result.js';
import { groupVariables, type Variables } from '../../src/lab/group-variables.js';
import { writeInventory } from '../../src/lab/inventory-files.js';
import { labGroups, type LabContext } from '../../src/lab/options.js';
import { requirePrograms, runProgram } from '../../src/lab/programs.js';
import type { Endpoint } from '../../src/lab/record.js';
import { sh } from '../../src/transport/command.js';
import { cleanUpOnSignal, printActivity } from '../support/lab-process.js';
import { guestAddress, guestDisk } from './guest-disk.js';

const bootTimeoutMs = 10 * 60_000;
const context = { emit: printActivity };

const evidenceCommands = {
  'state.txt': 'date; uptime; systemctl list-jobs; systemctl --failed; ps -eo pid,etime,time,stat,args',
  'journal.txt': 'journalctl --no-pager --output short-precise',
  'pods.txt': 'tail -n 300 /var/log/pods/*/*/*.log',
};

/** What QEMU emulates, and what it boots. */
export interface Machine {
  readonly program: string;
  readonly debianPackage: string;
  readonly artifacts: ArtifactRequest;
  /** A cached folder with `vmlinuz`, `initrd.img`, a `NAME.raw` for each drive, and `keys/`. */
  disk(context: LabContext): Promise<string>;
  /** More options for each drive, by its name. */
  readonly drives: Readonly<Record<string, string>>;
  readonly options: readonly string[];
  readonly kernelArguments: string;
  /** Where this machine reaches the guest's API server, if it does. */
  readonly api?: Endpoint;
}

/** Has swap on, and room for Kubernetes. */
export const amd64Machine: Machine = {
  program: 'qemu-system-x86_64',
  debianPackage: 'qemu-system-x86',
  artifacts: { architecture: 'amd64', kubernetes: true },
  disk: guestDisk,
  drives: { root: '', swap: '' },
  options: ['-m', '3G'],
  // Distrusting the emulated TSC, Linux would make every reading of the clock a system call to an emulated device.
  // With random addresses, QEMU would translate the same libraries again for each process.
  // Coarse timers let the short sleeps of Go programs wake together.
  kernelArguments: 'root=/dev/vda rw console=ttyS0 tsc=reliable mitigations=off norandmaps highres=off',
};

/** A bare machine, `node1`, with its own kernel, and nothing reachable but its SSH port. */
export class Guest {
  readonly inventory: string;
  /** Ends the guest and removes its folder. Ctrl-C does too. */
  readonly down: () => Promise<unknown>;
  /** Known once `start` has returned. */
  ssh!: Endpoint;
  private bootId = '';

  private constructor(
    readonly dir: string,
    private readonly qemu: ChildProcess,
  ) {
    this.inventory = join(dir, 'hosts.yaml');
    const exited = once(qemu, 'exit');
    this.down = cleanUpOnSignal(async () => {
      qemu.kill('SIGKILL');
      await exited;
      await rm(dir, { recursive: true, force: true });
    });
  }

  /** The guest has no route out, so it is always installed from assembled artifacts. `variables` join its group_vars. */
  static async start(variables: Variables = {}, machine = amd64Machine): Promise<Guest> {
    await requirePrograms(
      { [machine.program]: machine.debianPackage, 'qemu-img': 'qemu-utils', ssh: 'openssh-client' },
      context,
    );
    const artifacts = await labArtifacts('packages', machine.artifacts, context);
    const disk = await machine.disk(context);

    const dir = await realpath(await mkdtemp(join(tmpdir(), 'tsprov-guest-')));
    await cp(join(disk, 'keys'), join(dir, 'keys'), { recursive: true });
    for (const name of Object.keys(machine.drives)) {
      await runProgram([
        'qemu-img',
        'create',
        '-f',
        'qcow2',
        '-F',
        'raw',
        '-b',
        join(disk, `${name}.raw`),
        join(dir, name),
      ]);
    }
    const qemu = spawn(machine.program, qemuArguments(machine, disk), { cwd: dir, stdio: ['pipe', 'pipe', 'inherit'] });
    const guest = new Guest(dir, qemu);
    try {
      const ssh = (guest.ssh = await forwardedSsh(qemu));
      const api = machine.api ?? { address: '127.0.0.1', port: 6443 };
      // An emulated sshd on a busy machine can take more than the usual ten seconds over a login.
      const lab = { ...groupVariables(artifacts, 'machines', api).lab, ansible_ssh_timeout: 120, ...variables };
      await writeInventory(dir, [{ name: 'node1', address: guestAddress, ssh }], labGroups(['node1']), { lab });
      await guest.awaitNewBoot();
      return guest;
    } catch (error) {
      await guest.keepEvidence(String(error)).finally(guest.down);
      throw error;
    }
  }

  /** Saves the console and whatever the guest can still tell in a folder that outlasts it, and prints its path. */
  async keepEvidence(failure: string): Promise<string> {
    const kept = await mkdtemp(join(process.env.TSPROV_TEST_LOGS || tmpdir(), 'tsprov-guest-failure-'));
    console.error(`    The guest's logs are kept in ${kept}`);
    await writeFile(
      join(kept, 'failure.txt'),
      `${new Date().toISOString()}, load ${loadavg().join(' ')}\n${failure}\n`,
    );
    if (existsSync(join(this.dir, 'console.log'))) await cp(join(this.dir, 'console.log'), join(kept, 'console.log'));
    for (const [name, command] of Object.entries(evidenceCommands)) {
      const { stdout, stderr } = await this.exec(sh`timeout 120 sh -c ${command}`.text);
      await writeFile(join(kept, name), stdout + stderr);
    }
    return kept;
  }

  /** Runs a shell script as root, over OpenSSH. */
  async exec(script: string): Promise<ExecResult> {
    const ssh = spawn('ssh', [...this.sshOptions, 'node1', sh`sudo sh -c ${script}`.text], {
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const [stdout, stderr, [exitCode]] = await Promise.all([text(ssh.stdout), text(ssh.stderr), once(ssh, 'close')]);
    return { exitCode, stdout, stderr };
  }

  /** Like `exec`, but gives the trimmed output, and rejects if the script fails. */
  async output(script: string): Promise<string> {
    return outputOf(await this.exec(script), 'the guest', script);
  }

  /** Makes servers on this machine's loopback answer at the same ports of the guest's, until it ends. */
  async reach(ports: readonly string[]): Promise<void> {
    const forwards = ports.flatMap((port) => ['-R', `127.0.0.1:${port}:127.0.0.1:${port}`]);
    const args = [...this.sshOptions, '-o', 'ExitOnForwardFailure=yes', ...forwards, 'node1', 'echo; cat'];
    const ssh = spawn('ssh', args, { stdio: ['pipe', 'pipe', 'inherit'] });
    await new Promise((resolve, reject) => {
      ssh.stdout.once('data', resolve);
      ssh.once('close', () => reject(new Error(`the guest could not listen on ${ports.join(', ')}`)));
    });
  }

  async reboot(): Promise<void> {
    await this.exec('systemctl reboot');
    await this.awaitNewBoot();
  }

  private get sshOptions(): string[] {
    return ['-F', join(this.dir, 'ssh_config'), '-o', 'ConnectTimeout=30', '-o', 'ServerAliveInterval=30'];
  }

  /** sshd answers long before the last service has started. */
  private async awaitNewBoot(): Promise<void> {
    const deadline = Date.now() + bootTimeoutMs;
    const hasBooted = 'systemctl is-system-running | grep -qxE "running|degraded"';
    let last: ExecResult | undefined;
    while (this.qemu.exitCode === null && this.qemu.signalCode === null && Date.now() < deadline) {
      last = await this.exec(`${hasBooted} && cat /proc/sys/kernel/random/boot_id`);
      if (last.exitCode === 0 && last.stdout !== this.bootId) {
        this.bootId = last.stdout;
        return;
      }
      await sleep(3000);
    }
    throw new Error(`the guest did not boot: ${last?.stderr}`);
  }
}

/** QEMU chooses the port, since one that was found free beforehand may be taken by the time it starts. */
async function forwardedSsh(qemu: ChildProcess): Promise<Endpoint> {
  // A QEMU that ends at once is reported below.
  qemu.stdin!.on('error', () => undefined).write('info usernet\n');
  for await (const line of createInterface({ input: qemu.stdout! })) {
    const port = /HOST_FORWARD\] +\d+ +127\.0\.0\.1 +(\d+) +\S+ +22 /.exec(line)?.[1];
    if (port) return { address: '127.0.0.1', port: Number(port) };
  }
  throw new Error('QEMU ended before it forwarded a port');
}

function qemuArguments(machine: Machine, disk: string): string[] {
  const api = machine.api ? `,hostfwd=tcp:127.0.0.1:${machine.api.port}-:6443` : '';
  return [
    ...['-accel', 'tcg,thread=multi', '-smp', '2', ...machine.options],
    ...['-kernel', join(disk, 'vmlinuz'), '-initrd', join(disk, 'initrd.img')],
    // On a busy machine, an emulated service can outlast systemd's 90 seconds.
    // QEMU 7 now and then runs code that another processor has just patched, so that a boot panics and has to begin again.
    ...['-append', `${machine.kernelArguments} systemd.default_timeout_start_sec=600 panic=5`],
    ...Object.entries(machine.drives).flatMap(([file, more]) => [
      '-drive',
      `file=${file},format=qcow2,if=virtio,cache=unsafe${more}`,
    ]),
    ...['-device', 'virtio-rng-pci', '-display', 'none', '-monitor', 'stdio', '-serial', 'file:console.log'],
    // No guest boots from the network, and Debian's QEMU for arm comes without the ROM for that.
    ...['-global', 'virtio-net-pci.romfile='],
    ...['-nic', `user,model=virtio-net-pci,restrict=on,hostfwd=tcp:127.0.0.1:0-:22${api}`],
  ];
}
