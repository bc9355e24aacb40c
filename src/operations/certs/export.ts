import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { FindingsError } from '../../core/errors.js';
import { finding } from '../../core/findings.js';
import { exportedFiles } from '../../cluster/components/control-plane/pki-export.js';
import { keepers } from '../../cluster/components/etcd/departure.js';
import { requireConsent } from '../consent.js';
import { withRunningCluster } from '../diagnose.js';
import { savePrivately } from '../local-file.js';
import type { Outcome } from '../open-cluster.js';
import type { RunOptions } from '../open-run.js';
import { reachForReading } from '../reach.js';

export interface ExportOptions extends RunOptions {
  readonly folder: string;
}

export interface ExportOutcome extends Outcome {
  /** The paths that were written. */
  readonly files: readonly string[];
}

/** Saves the CAs and keys on this machine, laid out as `tsprov_pki_dir` reads them. */
export function exportPki(options: ExportOptions): Promise<ExportOutcome> {
  return withRunningCluster(options, { files: [] as string[] }, async (open, details) => {
    const cluster = await reachForReading(
      open,
      keepers(open.spec.hosts),
      ({ etcdHosts, controlPlanes }) => etcdHosts.length > 0 && controlPlanes.length > 0,
    );
    const files = Array.from(await exportedFiles(cluster), ([name, content]) => ({
      path: join(resolve(options.folder), name),
      content,
    }));
    if (files.length === 0)
      throw new FindingsError([
        finding({ code: 'pki-files-missing', subject: 'other', message: 'the hosts have no CA', fix: 'Run apply.' }),
      ]);
    const replaced = await Promise.all(
      files.map(async ({ path, content }) =>
        existsSync(path) && (await readFile(path, 'utf8')) !== content ? `replace ${path}` : [],
      ),
    );
    await requireConsent(options, replaced.flat());
    for (const { path, content } of files) {
      await savePrivately(path, content);
      details.files.push(path);
    }
  });
}
