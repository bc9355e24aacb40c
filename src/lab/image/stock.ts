// What `apply` would put on a lab's hosts, found as `bundle` finds it: from an inventory, without hosts.
import { posix } from 'node:path';
import { neededImages } from '../../cluster/components/images.js';
import { withVersions } from '../../cluster/components/versions/choose.js';
import { withHosts } from '../../cluster/spec/spec.js';
import type { Architecture } from '../../cluster/spec/versions/catalog.js';
import type { ImageArchive } from '../../cluster/supply/artifacts/images.js';
import { ArtifactStore, type ArtifactFile } from '../../cluster/supply/artifacts/store.js';
import { offlineStock } from '../../cluster/supply/offline-versions.js';
import { parseImages } from '../../cluster/supply/registry/reference.js';
import { folderOf, MACHINES, programsOf, Supplies } from '../../cluster/supply/supplies.js';
import { FindingsError } from '../../core/errors.js';
import { withCluster } from '../../operations/open-cluster.js';
import { hostGlibc } from '../artifacts/publish.js';
import { withScratchDir } from '../cache.js';
import type { GroupVariables } from '../group-variables.js';
import { writeInventory } from '../inventory-files.js';
import type { LabContext } from '../options.js';

export interface StockRequest {
  readonly variables: GroupVariables;
  readonly architecture: Architecture;
  readonly kubernetes: boolean;
}

export interface Stock {
  readonly programs: readonly (ArtifactFile & { readonly destination: string })[];
  readonly archives: readonly ImageArchive[];
  /** The images that no archive has. */
  readonly pulls: readonly string[];
}

const GROUPS = { controlPlane: ['first'], etcd: ['first'], workers: ['first', 'second'] };

export function readStock({ variables, architecture, kubernetes }: StockRequest, context: LabContext): Promise<Stock> {
  return withScratchDir(async (dir) => {
    const hosts = GROUPS.workers.map((name, index) => {
      const address = `192.0.2.${index + 1}`;
      return { name, address, ssh: { address, port: 22 } };
    });
    await writeInventory(dir, hosts, GROUPS, variables);
    const options = { inventory: [posix.join(dir, 'hosts.yaml')], isOffline: true, signal: context.signal };
    const outcome = await withCluster(options, { stock: null as Stock | null }, async (open, details) => {
      const supplies = new Supplies(new ArtifactStore(context), open.variablesOf);
      const stock = await offlineStock(open.spec, supplies, true);
      const spec = withVersions(open.spec, open.variablesOf, { running: {}, stock });
      const survey = { machine: MACHINES[architecture], glibc: hostGlibc };
      const cluster = withHosts(
        spec,
        spec.hosts.map((host) => ({ ...host, survey })),
      );
      const host = cluster.controlPlanes[0]!;
      const programs = (kubernetes ? programsOf(host) : (['etcd'] as const)).map(async (name) =>
        (await supplies.store.files(supplies.artifact(name, host))).map((file) => ({
          ...file,
          destination: posix.join(folderOf(name, host), file.name),
        })),
      );
      details.stock = { programs: (await Promise.all(programs)).flat(), archives: [], pulls: [] };
      if (!kubernetes) return;
      const archives = await supplies.imageArchives(host);
      const archived = archives.flatMap(({ images }) => images.map(({ name }) => name));
      const wanted = parseImages(await neededImages(cluster, supplies)).map(({ name }) => name);
      details.stock = { ...details.stock, archives, pulls: wanted.filter((name) => !archived.includes(name)) };
    });
    if (!outcome.ok) throw new FindingsError(outcome.findings);
    return outcome.stock!;
  });
}
