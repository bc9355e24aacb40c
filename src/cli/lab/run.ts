import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { access, mkdir, constants as modes } from 'node:fs/promises';
import { constants } from 'node:os';
import { delimiter, dirname } from 'node:path';
import { loadAnsibleConfig } from '../../core/ansible-config.js';
import { InputError, messageOf } from '../../core/errors.js';
import type { Lab, LabOptions } from '../../api/lab-types.js';
import { startTestCluster, type TestCluster } from '../../api/test-cluster.js';
import type { Variables } from '../../api/types.js';
import type { Given } from '../../api/call.js';
import { readExtraVariables } from '../../playbook/extra-variables.js';
import { toJson } from '../../values/plain.js';
import { loadVaultSecrets } from '../../values/vault-sources.js';
import { progressView } from '../../report/cluster/progress.js';
import { INTERRUPTED, patientInterruptSignal } from '../terminal/interrupt.js';

export interface LabRunFlags extends Given<LabOptions> {
  readonly loadImage?: string[];
  readonly extraVars?: string[];
  readonly keep?: boolean;
  readonly logs?: string;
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

async function variablesOf(flags: readonly string[]): Promise<Variables> {
  const config = loadAnsibleConfig({ cwd: process.cwd(), env: process.env });
  return toJson(readExtraVariables(flags, config, await loadVaultSecrets({}, config))) as Variables;
}

async function prepareLogFolder(folder: string): Promise<void> {
  try {
    await mkdir(folder, { recursive: true });
    await access(folder, modes.W_OK);
  } catch (error) {
    throw new InputError(`the logs cannot be saved: ${messageOf(error)}`, { fix: 'Give --logs another folder.' });
  }
}

/** Builds a test cluster, runs a program beside it, and removes it. Gives the program's exit code. */
export async function runWithLab(
  argv: readonly string[],
  { loadImage: images, extraVars, keep, logs, ...options }: LabRunFlags,
): Promise<number> {
  const variables = extraVars && (await variablesOf(extraVars));
  if (logs !== undefined) await prepareLogFolder(logs);
  const signal = patientInterruptSignal();
  const progress = await progressView(process.stderr);
  let started: TestCluster | undefined;
  let exitCode: number | undefined;
  try {
    const starting = startTestCluster(
      { ...options, variables },
      { emit: progress.show, signal },
      { images, keep, logs },
    );
    started = await starting.finally(() => progress.end());
    return (exitCode = await runAttached(argv, started.cluster, signal));
  } catch (error) {
    if (signal.aborted) return INTERRUPTED;
    throw error;
  } finally {
    await started?.end(exitCode !== 0);
  }
}
