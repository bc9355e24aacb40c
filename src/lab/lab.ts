import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { InputError } from '../core/errors.js';
import { connectEngine, execInContainer, storedImage, tolerate, type Engine } from './engine.js';
import { LabError } from './errors.js';
import { outputOf, type ExecResult } from './exec-result.js';
import { loginKeyFile } from './keys.js';
import { labDirectory, unknownHost, type HostKind, type LabGroups } from './options.js';
import { waitForSshd } from './ports.js';
import { labId, readRecord, requireRecord, type LabHost, type LabRecord } from './record.js';
import { endContainer } from './containers/ending.js';
import { containersOf, removeContainer, removeLabResources } from './containers/removal.js';
import { startHost } from './containers/start-hosts.js';

const bootTimeoutMs = 120_000;
const shutdownSeconds = 20;

/** Running hosts, and the files that describe them. */
export class Lab {
  readonly kind: HostKind;
  readonly hosts: readonly LabHost[];
  readonly groups: LabGroups;
  readonly inventory: string;
  readonly sshConfig: string;
  readonly knownHosts: string;
  /** The private key of the user `ops`. */
  readonly privateKey: string;
  /** Where `apply` leaves the cluster's admin kubeconfig. */
  readonly kubeconfig: string;
  /** This machine's address as the hosts see it, for a server that a test runs. */
  readonly gateway: string;

  constructor(
    readonly dir: string,
    private readonly record: LabRecord,
    private readonly engine: Engine,
  ) {
    this.kind = record.shape.kind;
    this.hosts = record.hosts;
    this.groups = record.shape.groups;
    this.gateway = record.gateway;
    this.inventory = join(dir, 'hosts.yaml');
    this.sshConfig = join(dir, 'ssh_config');
    this.knownHosts = join(dir, 'known_hosts');
    this.privateKey = loginKeyFile(dir);
    this.kubeconfig = join(dir, 'artifacts', 'admin.conf');
  }

  /** The path of a kubectl that runs on this machine. */
  get kubectl(): string {
    if (this.record.kubectl) return this.record.kubectl;
    throw new InputError(`a lab of kind '${this.kind}' has no kubectl`, { fix: "start a lab of kind 'node'" });
  }

  host(name: string): LabHost {
    const host = this.hosts.find((candidate) => candidate.name === name);
    if (host) return host;
    throw unknownHost(
      name,
      this.hosts.map((known) => known.name),
    );
  }

  /** Runs a shell script as root through the container engine, so it works while sshd or the network is down. */
  exec(host: string, script: string): Promise<ExecResult> {
    return execInContainer(this.engine, this.host(host).container, script);
  }

  /** Like `exec`, but gives the trimmed output, and rejects if the script fails. */
  async output(host: string, script: string): Promise<string> {
    return outputOf(await this.exec(host, script), host, script);
  }

  /** Shuts a host down in order, or with `force` as a power cut would. */
  async stop(host: string, { force = false } = {}): Promise<void> {
    const container = this.engine.getContainer(this.host(host).container);
    await endContainer(container, async () => {
      if (force) await container.kill().catch(tolerate(409));
      else await container.stop({ t: shutdownSeconds }).catch(tolerate(304));
      await container.wait();
    });
  }

  /** Starts a host unless it runs, and waits until it takes logins. It keeps its disk, addresses and host key. */
  async start(host: string, signal?: AbortSignal): Promise<void> {
    const { container: name, ssh } = this.host(host);
    const container = this.engine.getContainer(name);
    await container.start().catch(tolerate(304));
    const isRunning = async (): Promise<boolean> => (await container.inspect()).State.Running;
    if (!(await waitForSshd(ssh, isRunning, { timeoutMs: bootTimeoutMs, signal }))) {
      const log = await container.logs({ stdout: true, stderr: true, tail: 15 });
      throw new LabError(`sshd on ${host} did not start`, 'see "Requirements" in docs/lab.md', String(log));
    }
    if (this.kind === 'ssh') return;
    // Logins are refused until the boot has reached this unit.
    await this.exec(host, 'systemctl start systemd-user-sessions.service');
    // Not before, or a host that cannot boot would try for ever.
    await container.update({ RestartPolicy: { Name: 'on-failure' } });
  }

  async restart(host: string): Promise<void> {
    await this.stop(host);
    await this.start(host);
  }

  /** Puts a blank host in the place of one, with its name, addresses and host key. */
  async replace(name: string, signal?: AbortSignal): Promise<void> {
    const [host, { id, shape, template }] = [this.host(name), this.record];
    if (!template || (await containersOf(this.engine, id)).length + 1 < this.hosts.length) {
      const fix = 'remove it with tsprov lab down, and start it again';
      throw new InputError(`the lab in ${this.dir} is incomplete, or from an earlier release`, { fix });
    }
    await removeContainer(this.engine, host.container);
    await startHost(this.engine, { id, dir: this.dir, shape }, template, host);
    await this.start(name, signal);
  }

  async runningHosts(): Promise<string[]> {
    const states = await Promise.all(this.hosts.map(({ container }) => this.engine.getContainer(container).inspect()));
    return this.hosts.filter((_, index) => states[index]!.State.Running).map(({ name }) => name);
  }

  /** Writes an image of the container engine to a file, as `docker save` does. */
  async saveImage(image: string, file: string): Promise<void> {
    await pipeline(await (await storedImage(this.engine, image)).get(), createWriteStream(file));
  }

  /** Removes the hosts and their networks. The folder stays. */
  async down(): Promise<void> {
    await removeLabResources(this.engine, this.record.id);
  }
}

/** A lab that an earlier process started. */
export async function openLab(dir: string): Promise<Lab> {
  const path = labDirectory(dir);
  return new Lab(path, requireRecord(path), await connectEngine());
}

/** Removes the hosts of the lab in `dir`, even if the folder is gone, and tells how many there were. */
export async function removeLab(dir: string): Promise<number> {
  const path = labDirectory(dir);
  return removeLabResources(await connectEngine(), readRecord(path)?.id ?? labId(path));
}
