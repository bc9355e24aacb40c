import type { ChangingOutcome } from '../operations/changing.js';
import { defragmentEtcd } from '../operations/etcd/defragment.js';
import { restoreEtcd } from '../operations/etcd/restore.js';
import { snapshotEtcd, type SnapshotOutcome } from '../operations/etcd/snapshot.js';
import { formatEnding } from '../report/cluster/verdict.js';
import { asSubcommand, type ClusterCommand } from './common/cluster-command.js';
import { dispatch } from './dispatch.js';
import { verify } from './etcd/verify.js';

const snapshot: ClusterCommand<object, SnapshotOutcome> = {
  name: 'etcd snapshot',
  summary: "Save etcd's data in a verified file on this machine.",
  example: 'tsprov etcd snapshot backup.db -i hosts.yaml',
  addFlags: (command) => command.argument('<file>', 'the file to write'),
  run: (options, _, [file]) => snapshotEtcd({ ...options, file: file! }),
  conclude: ({ snapshot: saved }, paint) =>
    saved ? [`${paint('green', 'Saved')} ${saved.bytes} bytes from ${saved.host} in ${saved.file}.`] : [],
};

const restore: ClusterCommand<object, ChangingOutcome> = {
  name: 'etcd restore',
  summary: 'Rebuild every member from a snapshot. Their present data is moved aside.',
  example: 'tsprov etcd restore backup.db -i hosts.yaml',
  installs: true,
  addFlags: (command) => command.argument('<file>', 'a snapshot on this machine'),
  run: (options, _, [file]) => restoreEtcd({ ...options, file: file! }),
  conclude: (...ending) => [formatEnding(...ending)],
};

const defrag: ClusterCommand<object, ChangingOutcome> = {
  name: 'etcd defrag',
  summary: "Give back the free space in etcd's database, one member at a time.",
  example: 'tsprov etcd defrag -i hosts.yaml',
  run: defragmentEtcd,
  conclude: (...ending) => [formatEnding(...ending)],
};

export function main(argv: string[]): Promise<number> {
  const commands = {
    snapshot: asSubcommand(snapshot),
    verify,
    restore: asSubcommand(restore),
    defrag: asSubcommand(defrag),
  };
  return dispatch('tsprov etcd', commands, argv);
}
