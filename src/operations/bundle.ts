import { resolve } from 'node:path';
import { Readable } from 'node:stream';
import { withVersions } from '../cluster/components/versions/choose.js';
import type { Architecture } from '../cluster/spec/versions/catalog.js';
import { withProgress } from '../core/http/progress.js';
import { ArtifactStore } from '../cluster/supply/artifacts/store.js';
import { fileSha256 } from '../cluster/supply/artifacts/sums.js';
import type { BundleIndex } from '../cluster/supply/bundle/format.js';
import { offlineStock } from '../cluster/supply/offline-versions.js';
import { Supplies } from '../cluster/supply/supplies.js';
import { gather } from './bundle/gather.js';
import { savePrivately } from './local-file.js';
import { withCluster, type Outcome } from './open-cluster.js';
import type { RunOptions } from './open-run.js';

export interface BundleOptions extends RunOptions {
  readonly file: string;
  /** By default amd64. */
  readonly architectures?: readonly Architecture[] | undefined;
  /** Beside those that the cluster needs. */
  readonly images?: readonly string[] | undefined;
}

export interface SavedBundle extends BundleIndex {
  readonly file: string;
  readonly bytes: number;
  readonly sha256: string;
}

export interface BundleOutcome extends Outcome {
  /** Null if none was written. */
  readonly bundle: SavedBundle | null;
}

/** Saves every file and image that the inventory needs in one file, without logging in anywhere. */
export function makeBundle(options: BundleOptions): Promise<BundleOutcome> {
  const { architectures = ['amd64'], images = [] } = options;
  const file = resolve(options.file);
  return withCluster({ ...options, isOffline: true }, { bundle: null as SavedBundle | null }, async (open, details) => {
    const { variablesOf, emit, signal } = open;
    const supplies = new Supplies(new ArtifactStore({ emit, signal }), variablesOf);
    const stock = await offlineStock(open.spec, supplies, true);
    const spec = withVersions(open.spec, variablesOf, { running: {}, stock });
    const { packer, warnings } = await gather({ spec, supplies, architectures, images }, { emit, signal });
    open.require(warnings);
    const { index, content } = packer.pack();
    const transfer = { name: options.file, total: content.size, emit };
    await savePrivately(file, withProgress(Readable.from(content.read()), transfer), { signal });
    details.bundle = { file, bytes: content.size, sha256: await fileSha256(file), ...index };
  });
}
