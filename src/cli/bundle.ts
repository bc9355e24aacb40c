import { InvalidArgumentError } from 'commander';
import type { Architecture } from '../cluster/spec/versions/catalog.js';
import { labelOf } from '../cluster/supply/bundle/format.js';
import { MACHINES } from '../cluster/supply/supplies.js';
import { makeBundle, type BundleOutcome } from '../operations/bundle.js';
import { runClusterCommand } from './common/cluster-command.js';
import { collect, commaList } from './flags/values.js';

function addArchitectures(list: string, earlier: readonly string[] = []): string[] {
  const names = commaList(list);
  if (names.every((name) => Object.hasOwn(MACHINES, name))) return [...new Set([...earlier, ...names])];
  throw new InvalidArgumentError('Give amd64, arm64 or amd64,arm64.');
}

export function main(argv: string[]): Promise<number> {
  return runClusterCommand<{ arch?: Architecture[]; image?: string[] }, BundleOutcome>(
    {
      name: 'bundle',
      summary: 'Save every file and image that the inventory needs, for `apply --bundle`. No host is logged in to.',
      example: 'tsprov bundle cluster.tar -i hosts.yaml --arch amd64,arm64',
      addFlags: (command) =>
        command
          .argument('<file>', 'the file to write')
          .option('--arch <list>', "the hosts' processors: amd64 (the default), arm64 or both", addArchitectures)
          .option('--image <name>', 'one more image; may be repeated', collect),
      run: (options, { arch, image }, [file]) =>
        makeBundle({ ...options, file: file!, architectures: arch, images: image }),
      describe: ({ bundle }) => (bundle ? [...bundle.artifacts, ...bundle.archives].map(labelOf) : []),
      conclude: ({ bundle }, paint) =>
        bundle
          ? [
              `${paint('green', 'Saved')} ${Math.ceil(bundle.bytes / 2 ** 20)} MiB in ${bundle.file}.`,
              `SHA-256: ${bundle.sha256}`,
              'It holds no system packages: each node needs iptables, conntrack and kmod.',
            ]
          : [`${paint('red', 'No bundle was written')}; what was fetched is kept for the next attempt.`],
    },
    argv,
  );
}
