// Helm on the controller, where `bundle` and preflight can render a chart without any host.
import { execFile, type ExecFileException } from 'node:child_process';
import { machine } from 'node:os';
import { promisify } from 'node:util';
import { FindingsError } from '../../../core/errors.js';
import { finding, type Finding } from '../../../core/findings.js';
import { MAX_TEXT_FILE_BYTES } from '../../../core/text-file.js';
import { ignore } from '../../../transport/abort.js';
import { nonEmptyLines } from '../../../transport/probe.js';
import type { ClusterSpec } from '../../spec/spec.js';
import type { Artifact } from '../../spec/versions/catalog.js';
import { architectureOf, type Supplies } from '../supplies.js';

const FAULTS: Readonly<Record<string, readonly [cause: string, fix: string]>> = {
  ENOENT: ['Helm is not on the PATH', 'Install Helm on this machine.'],
  EACCES: ['Helm may not be run', 'Set TSPROV_CACHE_DIR to a folder that is not mounted with noexec.'],
  ERR_CHILD_PROCESS_STDIO_MAXBUFFER: [`it printed more than ${MAX_TEXT_FILE_BYTES >> 20} MiB`, 'Split the chart.'],
};

/** Undefined where Helm's builds for the hosts do not run. */
export function controllerHelm(spec: ClusterSpec, supplies: Supplies): Artifact | undefined {
  if (process.platform !== 'linux' || !architectureOf(machine())) return undefined;
  return supplies.artifact('helm', { ...spec.controlPlanes[0]!, survey: { machine: machine(), glibc: undefined } });
}

export interface HelmCall {
  readonly words: readonly string[];
  readonly input?: string;
  readonly env?: Readonly<Record<string, string>>;
  readonly failure: Pick<Finding, 'message' | 'fix'> & { readonly code: 'artifact-unavailable' | 'input-invalid' };
}

export async function runHelm(spec: ClusterSpec, supplies: Supplies, call: HelmCall): Promise<string> {
  const artifact = controllerHelm(spec, supplies);
  const program = artifact ? (await supplies.store.files(artifact))[0]!.path : 'helm';
  const { signal } = supplies.store;
  // The user's own kubeconfig may be that of another cluster.
  const env = { ...process.env, KUBECONFIG: '/dev/null', ...call.env };
  // No shell: the list of a cluster's APIs may be longer than one argument can be.
  const running = promisify(execFile)(program, call.words, { env, signal, maxBuffer: MAX_TEXT_FILE_BYTES });
  running.child.stdin?.on('error', ignore).end(call.input);
  try {
    return (await running).stdout;
  } catch (error) {
    signal?.throwIfAborted();
    const { code, stderr = '' } = error as ExecFileException;
    const [lack, fix] = typeof code === 'string' ? (FAULTS[code] ?? [code]) : [];
    const evidence = lack ? [lack] : nonEmptyLines(stderr.replace(/(?<=:\/\/)[^/\s]*@/g, '')).slice(-12);
    const source = spec.source('tsprov_charts');
    throw new FindingsError([finding({ ...call.failure, ...(fix && { fix }), evidence, source })]);
  }
}
