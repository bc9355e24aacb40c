import { script, sh, type Command } from '../../../transport/command.js';
import type { WritableCluster, WritableHost } from '../../hosts/cluster.js';
import { restoreStagingDir } from '../../hosts/member-data.js';
import { pidsOf } from '../../hosts/processes.js';
import { forgetStart } from '../../hosts/units.js';
import { allFinished } from '../../hosts/wait.js';
import { mustRun } from '../../hosts/write.js';
import { etcdPeerUrl } from '../../spec/addresses/endpoints.js';
import { KUBELET_UNIT, timestamp } from '../../spec/layout.js';
import { listNames, namesOf } from '../../spec/spec.js';
import { pushFile } from '../../supply/artifacts/push.js';
import { COMPONENTS } from '../kubelet/static-pod.js';
import { initialMembers, memberName } from './configuration.js';
import { markCommand } from './restore-mark.js';
import { runnerOf } from './runners.js';
import type { SnapshotFile } from './snapshot-file.js';

/** More than etcd can use up in that time. */
const REVISIONS_PER_MILLISECOND = 100;
const LEAST_BUMP = 1_000_000_000;

const stagingDir = ({ settings }: WritableHost): string => restoreStagingDir(settings.etcd_data_dir);

const nameOf = (host: WritableHost): string => memberName(host, host.survey.installed.memberName);

/**
 * Gives every member the snapshot's data, and leaves it stopped. Nothing that runs is touched until every host has
 * unpacked the snapshot. A run that dies in here is repeated from the start.
 */
export async function replaceData(cluster: WritableCluster, snapshot: SnapshotFile): Promise<void> {
  const { etcdHosts, emit } = cluster;
  const [stamp, names] = [timestamp(), listNames(namesOf(etcdHosts))];
  const [token, revision] = [`restored-${Date.now()}`, Date.now() * REVISIONS_PER_MILLISECOND];
  const onMembers = (what: string, command: (host: WritableHost) => Command): Promise<string[]> =>
    allFinished(etcdHosts.map((host) => mustRun(host, what, command(host), { signal: cluster.signal })));

  await onMembers(
    'make room for the snapshot',
    (host) => sh`rm -rf ${stagingDir(host)} && mkdir -m 700 ${stagingDir(host)}`,
  );
  await allFinished(
    etcdHosts.map((host) =>
      pushFile(host.remote, snapshot, `${stagingDir(host)}/snapshot.db`, 0o600, emit, cluster.signal),
    ),
  );
  const outputs = await onMembers('unpack the snapshot', (host) =>
    script([unpackCommand(cluster, host, token, revision), markCommand('data', snapshot), sh`sync -f data`]),
  );
  emit({ type: 'changed', message: `unpack ${snapshot.name} on ${names}` });
  if (outputs.some((output) => output.includes('no-bump')) && snapshot.holdsKubernetes) {
    const message =
      'This etcd cannot raise the revision: restart the pods that watch the API, or they will miss changes.';
    emit({ type: 'warning', message });
  }

  await stopKubernetes(cluster);
  await onMembers('stop etcd', (host) => runnerOf(host).stop);
  await onMembers('put the restored data in place', (host) => swapCommand(host, stamp));
  emit({ type: 'changed', message: `replace etcd's data on ${names}; the old is in member.before-${stamp}` });
}

/**
 * The token gives the members new IDs, so that no survivor of the old cluster can talk to them. The revision comes from
 * the clock: it then lies above any that a watcher has seen, also after an earlier restore.
 */
function unpackCommand({ etcdHosts }: WritableCluster, host: WritableHost, token: string, revision: number): Command {
  const members = initialMembers(etcdHosts.map((each) => ({ name: nameOf(each), peerUrl: etcdPeerUrl(each) })));
  const { bin_dir: bin } = host.settings;
  return sh`set -e; cd ${stagingDir(host)}
    tool=${bin}/etcdutl
    [ -x "$tool" ] || tool=${bin}/etcdctl
    if "$tool" snapshot restore --help | grep -q bump-revision; then
      saved=$("$tool" snapshot status snapshot.db -w json | sed 's/.*"revision":\\([0-9]*\\).*/\\1/')
      bump=$((${revision} - saved))
      set -- --mark-compacted --bump-revision $((bump > ${LEAST_BUMP} ? bump : ${LEAST_BUMP}))
    else
      set --; echo no-bump
    fi
    "$tool" snapshot restore snapshot.db "$@" --data-dir data --name ${nameOf(host)} --initial-cluster ${members} \\
      --initial-cluster-token ${token} --initial-advertise-peer-urls ${etcdPeerUrl(host)}
    rm snapshot.db`;
}

function swapCommand(host: WritableHost, stamp: string): Command {
  return sh`set -e; cd ${host.settings.etcd_data_dir}
    [ ! -e member ] || mv -T member ${`member.before-${stamp}`}
    mv -T ${stagingDir(host)}/data/member member
    rm -r ${stagingDir(host)}
    sync -f member`;
}

/** What has cached the present state must not outlive it. The run that follows starts all of this again. */
async function stopKubernetes({ nodes, emit }: WritableCluster): Promise<void> {
  const running = nodes.filter(({ survey }) => survey.installed.kubelet);
  const stop = sh`systemctl stop kubelet; kill -KILL $(${pidsOf(...COMPONENTS)}) 2>/dev/null; true`;
  await allFinished(
    running.map((host) => mustRun(host, 'stop Kubernetes', host.isControlPlane ? stop : forgetStart(KUBELET_UNIT))),
  );
  if (running.length > 0) emit({ type: 'changed', message: 'stop the control plane' });
}
