// A member without a quorum serves no snapshot. A copy of its data, run as a cluster of one, does.
import { readBlocks } from '../../../modules/support/read-blocks.js';
import { sh } from '../../../transport/command.js';
import type { WritableHost } from '../../hosts/cluster.js';
import { mustRun } from '../../hosts/write.js';

const folderOf = ({ settings }: WritableHost): string => `${settings.etcd_data_dir}/salvaging`;

/** Leaves a snapshot on the host, and gives its revision. The member's own data is only read. */
export async function salvage(host: WritableHost, signal: AbortSignal): Promise<bigint> {
  const { bin_dir: bin, etcd_data_dir: dataDir } = host.settings;
  const etcdctl = sh`${bin}/etcdctl --endpoints unix://client:0`;
  const command = sh`set -e; umask 077
    rm -rf ${folderOf(host)}; mkdir -p ${folderOf(host)}/data; cd ${folderOf(host)}
    cp -a ${dataDir}/member data/
    env -i ${bin}/etcd --data-dir data --force-new-cluster --quota-backend-bytes -1 --listen-peer-urls unix://peer:0 \\
      --listen-client-urls unix://client:0 --advertise-client-urls unix://client:0 > log 2>&1 &
    trap 'kill -KILL $! 2>/dev/null; rm -rf data' EXIT
    until ${etcdctl} --command-timeout 1s get health -w json > answer 2>/dev/null; do
      kill -0 $! || { tail -n 3 log >&2; exit 1; }
      sleep 0.2
    done
    ${etcdctl} snapshot save snapshot.db > /dev/null
    cat answer`;
  const answer = await mustRun(host, "run a copy of its member's data", command, { signal });
  return BigInt(/"revision":(\d+)/.exec(answer)?.[1] ?? 0);
}

export function salvagedBytes(host: WritableHost): AsyncGenerator<Buffer> {
  return readBlocks(`${folderOf(host)}/snapshot.db`, (command) => host.remote.read(command));
}

export async function discardSalvage(host: WritableHost): Promise<void> {
  await mustRun(host, 'remove the copy of its data', sh`rm -rf ${folderOf(host)}`);
}
