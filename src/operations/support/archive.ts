import { mkdir, mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { InputError, messageOf } from '../../core/errors.js';
import { onEachHost } from '../../cluster/connect.js';
import { createArchive } from '../../cluster/supply/artifacts/tar.js';
import type { Value } from '../../values/value.js';
import type { Diagnosis } from '../diagnose.js';
import type { OpenCluster } from '../open-cluster.js';
import type { RunOptions } from '../open-run.js';
import { isSecretName, redact, textsIn } from '../redact.js';
import { summarize } from '../summary.js';
import { collectHostFiles } from './host-files.js';

const ROOT = 'tsprov-report';

/** Writes a gzipped tar file for someone who has no access to the hosts, and gives its path. */
export async function writeSupportArchive(
  file: string,
  open: OpenCluster,
  diagnosis: Diagnosis,
  { password, becomePassword }: RunOptions,
): Promise<string> {
  const { cluster, findings } = diagnosis;
  const collected = await onEachHost(cluster.hosts, async (host) =>
    Object.entries(await collectHostFiles(host, cluster.settings.kube_cert_dir))
      .filter(([, text]) => text !== '')
      .map(([name, text]) => [join('hosts', host.name, name), text] as const),
  );
  const secrets = [...new Set([password ?? '', becomePassword ?? '', ...inventorySecrets(open)])];
  // Each string by itself, so that what is left is still JSON.
  const json = (data: unknown): string =>
    `${JSON.stringify(data, (_, value: unknown) => (typeof value === 'string' ? redact(value, secrets) : value), 2)}\n`;
  const files = new Map([
    ['findings.json', json([...findings, ...collected.findings])],
    ['status.json', json(summarize(diagnosis))],
    ['addresses.json', json(cluster.hosts.map(({ name, addresses }) => ({ name, addresses })))],
    ...collected.present.flat().map(([path, text]) => [path, redact(text, secrets)] as const),
  ]);
  await save(resolve(file), files);
  return resolve(file);
}

/** Text of the inventory that may have reached a host's files or logs: free-form settings, and all that is named like a secret. */
function inventorySecrets({ spec, run }: OpenCluster): string[] {
  return spec.hosts.flatMap(({ name: host, settings }) => {
    const variables = run.variables(host);
    const valueOf = (name: string): Value | undefined => {
      try {
        return variables.get(name);
      } catch (error) {
        // What cannot be resolved has not been written anywhere.
        if (error instanceof InputError) return undefined;
        throw error;
      }
    };
    const named = [...variables.names()].filter(isSecretName).flatMap((name) => textsIn(valueOf(name)));
    const extras = Object.entries(settings.etcd_extra_vars).filter(
      ([name]) => !name.startsWith('ETCD_') || isSecretName(name),
    );
    return [...named, ...extras.map(([, value]) => value)];
  });
}

/** Built beside its target and renamed, so that an older archive is never left half replaced. */
async function save(path: string, files: ReadonlyMap<string, string>): Promise<void> {
  let folder: string | undefined;
  try {
    folder = await mkdtemp(join(dirname(path), '.tsprov-report-'));
    for (const [name, text] of files) {
      await mkdir(dirname(join(folder, ROOT, name)), { recursive: true });
      await writeFile(join(folder, ROOT, name), text);
    }
    const archive = join(folder, 'archive');
    await writeFile(archive, '', { mode: 0o600 });
    await createArchive(archive, folder, ROOT);
    await rename(archive, path);
  } catch (error) {
    throw new InputError(`the report cannot be written: ${messageOf(error)}`, {
      position: { file: path },
      code: 'report-unwritable',
      fix: 'Name a file in a folder that exists and that you may write to.',
    });
  } finally {
    if (folder) await rm(folder, { recursive: true, force: true });
  }
}
