import { readFileSync } from 'node:fs';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { finished } from 'node:stream/promises';
import { getContainerRuntimeClient, type ContainerRuntimeClient } from 'testcontainers';
import { InputError } from '../core/errors.js';
import { LabError } from './errors.js';
import type { ExecResult } from './exec-result.js';

/** The Docker API of the engine that testcontainers found. */
export type Engine = ContainerRuntimeClient['container']['dockerode'];

export interface EngineTraits {
  readonly architecture: 'amd64' | 'arm64';
  /** Whether this machine reaches containers by their addresses, which it does not under Docker Desktop. */
  readonly routable: boolean;
  readonly allowsPrivileged: boolean;
  readonly isRootless: boolean;
  /** Where it keeps its data, if it runs on this machine's kernel. */
  readonly dataDir: string | undefined;
}

let connecting: Promise<Engine> | undefined;

/** Inside a container, testcontainers pulls an image from Docker Hub to learn an address that the lab never uses. */
async function findEngine(): Promise<Engine> {
  const isUnset = process.env.TESTCONTAINERS_HOST_OVERRIDE === undefined;
  if (isUnset) process.env.TESTCONTAINERS_HOST_OVERRIDE = 'localhost';
  try {
    return (await getContainerRuntimeClient()).container.dockerode;
  } finally {
    if (isUnset) delete process.env.TESTCONTAINERS_HOST_OVERRIDE;
  }
}

export async function connectEngine(): Promise<Engine> {
  try {
    return await (connecting ??= findEngine());
  } catch {
    connecting = undefined;
    throw new LabError(
      'no container engine answers',
      'install and start Docker (Debian, Ubuntu: sudo apt-get install docker.io; macOS: Docker Desktop), ' +
        'and check that `docker info` works for this user',
    );
  }
}

export async function engineTraits(engine: Engine): Promise<EngineTraits> {
  const info: { Architecture: string; OperatingSystem: string; DockerRootDir: string; SecurityOptions?: string[] } =
    await engine.info();
  const sharesKernel = process.platform === 'linux' && !info.OperatingSystem.includes('Docker Desktop');
  const isRootless = info.SecurityOptions?.includes('name=rootless') ?? false;
  return {
    architecture: info.Architecture === 'aarch64' ? 'arm64' : 'amd64',
    routable: sharesKernel && !isRootless,
    isRootless,
    allowsPrivileged: !sharesKernel || canGrantEveryCapability(),
    dataDir: sharesKernel ? info.DockerRootDir : undefined,
  };
}

/** A sandboxed machine withholds CAP_SYS_RESOURCE, and then a privileged container does not start. */
function canGrantEveryCapability(): boolean {
  const boundingSet = /^CapBnd:\s*(\w+)/m.exec(readFileSync('/proc/self/status', 'utf8'))?.[1] ?? '0';
  const sysResource = 1n << 24n;
  return (BigInt(`0x${boundingSet}`) & sysResource) !== 0n;
}

export async function execInContainer(engine: Engine, container: string, script: string): Promise<ExecResult> {
  const Cmd = ['sh', '-c', script];
  const exec = await engine.getContainer(container).exec({ Cmd, AttachStdout: true, AttachStderr: true });
  const stream = await exec.start({});
  const [output, errors] = [new PassThrough(), new PassThrough()];
  engine.modem.demuxStream(stream, output, errors);
  const ended = finished(stream).then(() => [output.end(), errors.end()]);
  const [stdout, stderr] = await Promise.all([text(output), text(errors), ended]);
  return { exitCode: (await exec.inspect()).ExitCode ?? -1, stdout, stderr };
}

/** Waits for the end of a build, import or pull, which report their failures inside the stream. */
export async function awaitProgress(engine: Engine, what: string, stream: NodeJS.ReadableStream): Promise<void> {
  const steps = await new Promise<{ stream?: string; error?: string }[]>((resolve, reject) => {
    engine.modem.followProgress(stream, (error, output) => (error ? reject(error) : resolve(output)));
  });
  if (!steps.some((step) => step.error)) return;
  const output = steps.map((step) => step.error ?? step.stream ?? '').join('');
  throw new LabError(`the container engine could not ${what}`, 'mend what it reports and try again', output);
}

/** For `catch`: lets the given answers of the engine pass, such as 404 for what is gone already. */
export function tolerate(...statusCodes: number[]): (error: unknown) => undefined {
  return (error) => {
    if (!statusCodes.includes((error as { statusCode?: number }).statusCode ?? 0)) throw error;
    return undefined;
  };
}

export async function storedImage(engine: Engine, name: string): Promise<ReturnType<Engine['getImage']>> {
  // Without a tag, the engine would send every tag of that name.
  const image = engine.getImage(/:[^/]+$/.test(name) ? name : `${name}:latest`);
  if (/^\w[\w.:@/-]*$/.test(name) && (await image.inspect().catch(tolerate(400, 404)))) return image;
  throw new InputError(`the container engine has no image ${name}`, { fix: 'build or pull it first' });
}
