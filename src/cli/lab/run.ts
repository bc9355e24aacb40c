import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { delimiter, dirname } from 'node:path';
import { FindingsError, InputError, messageOf } from '../../core/errors.js';
import type { Lab, LabOptions } from '../../api/lab-types.js';
import { startTestCluster } from '../../api/test-cluster.js';
import type { Given } from '../../api/call.js';
import { TsprovError } from '../../api/error.js';
import { progressView } from '../../report/cluster/progress.js';
import { INTERRUPTED, patientInterruptSignal } from '../terminal/interrupt.js';
import type { Finding } from '../../core/findings.js';

export interface LabRunFlags extends Given<LabOptions> {
  readonly loadImage?: string[];
}

const BY_SIGNAL = 128;

function environmentOf({ inventory, kubeconfigFile, kubectl, etcd }: Lab): NodeJS.ProcessEnv {
  return {
    ...process.env,
    ANSIBLE_INVENTORY: inventory,
    // Never the user's own cluster, even where the lab has none.
    KUBECONFIG: kubeconfigFile ?? '/dev/null',
    PATH: [...(kubectl ? [dirname(kubectl)] : []), process.env.PATH].join(delimiter),
    ETCDCTL_ENDPOINTS: etcd.endpoints.join(','),
    ETCDCTL_CACERT: etcd.caFile,
    ETCDCTL_CERT: etcd.certFile,
    ETCDCTL_KEY: etcd.keyFile,
  };
}

async function runAttached([program, ...args]: readonly string[], lab: Lab, signal: AbortSignal): Promise<number> {
  signal.throwIfAborted();
  const child = spawn(program!, args, { stdio: 'inherit', env: environmentOf(lab) });
  signal.addEventListener('abort', () => child.kill());
  try {
    const [code, killedBy] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
    return code ?? BY_SIGNAL + constants.signals[killedBy];
  } catch (error) {
    throw new InputError(`${program} cannot be started: ${messageOf(error)}`, { fix: 'Put a program after --.' });
  }
}

/** Builds a test cluster, runs a program beside it, and removes it. Gives the program's exit code. */
export async function runWithLab(
  argv: readonly string[],
  { loadImage = [], ...options }: LabRunFlags,
): Promise<number> {
  const signal = patientInterruptSignal();
  const progress = await progressView(process.stderr);
  let lab: Lab | undefined;
  try {
    lab = (await startTestCluster(options, { emit: progress.show, signal }).finally(() => progress.end())).cluster;
    for (const image of loadImage) await lab.loadImage(image);
    return await runAttached(argv, lab, signal);
  } catch (error) {
    if (signal.aborted) return INTERRUPTED;
    throw error instanceof TsprovError ? new FindingsError(error.findings as readonly Finding[]) : error;
  } finally {
    await lab?.down();
  }
}
