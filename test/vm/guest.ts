import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { cp, mkdtemp, readFile, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { labArtifacts, type ArtifactRequest } from '../../src/lab/artifacts/index.js';
import { outputOf, type ExecResult } from '../../src/lab/exec-result.js';
import { groupVariables, type Variables } from '../../src/lab/group-variables.js';
import { writeInventory } from '../../src/lab/inventory-files.js';
import { labGroups, type LabContext } from '../../src/lab/options.js';
import { freeLocalEndpoint } from '../../src/lab/ports.js';
import { requirePrograms, runProgram } from '../../src/lab/programs.js';
import type { Endpoint } from '../../src/lab/record.js';
import { sh } from '../../src/transport/command.js';
import { cleanUpOnSignal, printActivity } from '../support/lab-process.js';
import { guestAddress, guestDisk } from './guest-disk.js';

const bootTimeoutMs = 10 * 60_000;
const context = { emit: printActivity };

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

/** A bare Debian 12 machine, `node1`, with its own kernel, and nothing reachable but its SSH port. */
export class Guest {
  readonly inventory: string;
  /** Ends the guest and removes its folder. Ctrl-C does too. */
  readonly down: () => Promise<unknown>;
  private bootId = '';

  private constructor(
    readonly dir: string,
    readonly ssh: Endpoint,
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
    const ssh = await freeLocalEndpoint();
    const api = machine.api ?? { address: '127.0.0.1', port: 6443 };
    const lab = { ...groupVariables(artifacts, 'machines', api).lab, ...variables };
    await writeInventory(dir, [{ name: 'node1', address: guestAddress, ssh }], labGroups(['node1']), { lab });

    const qemu = spawn(machine.program, qemuArguments(machine, disk, ssh.port), {
      cwd: dir,
      stdio: ['ignore', 'ignore', 'inherit'],
    });
    const guest = new Guest(dir, ssh, qemu);
    try {
      await guest.awaitNewBoot();
      return guest;
    } catch (error) {
      await guest.down();
      throw error;
    }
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

  private async awaitNewBoot(): Promise<void> {
    const deadline = Date.now() + bootTimeoutMs;
    while (this.qemu.exitCode === null && !this.qemu.killed && Date.now() < deadline) {
      const { exitCode, stdout: bootId } = await this.exec('cat /proc/sys/kernel/random/boot_id');
      if (exitCode === 0 && bootId !== this.bootId) {
        this.bootId = bootId;
        return;
      }
      await sleep(1000);
    }
    const consoleLog = await readFile(join(this.dir, 'console.log'), 'utf8').catch(() => '');
    throw new Error(`the guest did not boot; its console ends with:\n${consoleLog.slice(-3000)}`);
  }
}

function qemuArguments(machine: Machine, disk: string, sshPort: number): string[] {
  const api = machine.api ? `,hostfwd=tcp:127.0.0.1:${machine.api.port}-:6443` : '';
  return [
    ...['-accel', 'tcg,thread=multi', '-smp', '2', ...machine.options],
    ...['-kernel', join(disk, 'vmlinuz'), '-initrd', join(disk, 'initrd.img')],
    ...['-append', machine.kernelArguments],
    ...Object.entries(machine.drives).flatMap(([file, more]) => [
      '-drive',
      `file=${file},format=qcow2,if=virtio,cache=unsafe${more}`,
    ]),
    ...['-device', 'virtio-rng-pci', '-display', 'none', '-monitor', 'none', '-serial', 'file:console.log'],
    ...['-nic', `user,model=virtio-net-pci,restrict=on,hostfwd=tcp:127.0.0.1:${sshPort}-:22${api}`],
  ];
}
