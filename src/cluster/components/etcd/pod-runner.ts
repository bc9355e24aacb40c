import { sh, type Command, script } from '../../../transport/command.js';
import { readAnswer, readSections } from '../../../transport/probe.js';
import { fromFiles, searchFor, textOf, type Question } from '../../../transport/question.js';
import type { Cluster, ClusterHost } from '../../hosts/cluster.js';
import { pidsOf } from '../../hosts/processes.js';
import { isAlive, parseUnitState, readServiceState, restartService, unitStateOf } from '../../hosts/units.js';
import type { ServiceState } from '../../hosts/units.js';
import { mustRun, writeFiles } from '../../hosts/write.js';
import { ADOPTED_MARK } from '../../spec/adoption.js';
import { ETCD_MANIFEST, etcdAuthorityPaths, KUBELET_UNIT, STATE_DIR } from '../../spec/layout.js';
import { kubeletService } from '../kubelet/config.js';
import { isKubeletCutOff } from '../kubelet/node-report.js';
import {
  componentFailure,
  notingReplacedPods,
  commandLinesOf,
  runsAsWritten,
  ATTEMPT_MARK,
} from '../kubelet/static-pod-state.js';
import { parseStaticPod, INPUTS_VARIABLE } from '../kubelet/static-pod.js';
import { podManifest, podSettings } from './pod-manifest.js';
import type { Runner } from './runner.js';
import { hastenReplacement } from '../kubelet/hasten.js';

/** Not in the kubelet's folder, which it watches. */
const NEXT_MANIFEST = `${STATE_DIR}/etcd.yaml`;

/** A member hands over the lead and stops serving at once, but then waits for an API server's watches until it is killed. */
const STOP_SECONDS = 7;

/** A member reads its own certificates at each handshake, but its CA only when it starts. */
function digestOf(host: ClusterHost): Question {
  const { certificate } = etcdAuthorityPaths(host);
  return searchFor(certificate, sh`sha256sum ${certificate} | cut -c1-16`);
}

async function phaseOf(
  host: ClusterHost,
  manifest: string,
  processes: string,
  kubelet: string,
): Promise<ServiceState['phase']> {
  if (manifest === '') return 'absent';
  if (runsAsWritten(manifest, processes)) return 'running';
  // Without a kubelet nothing replaces a member, and one with older settings serves on.
  if (!isAlive(parseUnitState(kubelet))) return processes === '' ? 'stopped' : 'running';
  return parseStaticPod(manifest) && !(await componentFailure(host, 'etcd')) ? 'starting' : 'dead';
}

/**
 * A kubelet holds a crashed pod back unless its manifest changes. And one that has not reached the API since it started
 * releases no pod's volumes, which is for good once the member that its API server needs has ended.
 */
async function isReplacedByKubelet(cluster: Cluster, host: ClusterHost): Promise<boolean> {
  const isHeldBack = sh`[ "$(cat ${NEXT_MANIFEST})" = "$(cat ${ETCD_MANIFEST})" ] && ! ${pidsOf('etcd')} >/dev/null && echo yes`;
  const [kubelet, heldBack] = await Promise.all([
    readServiceState(host.remote, kubeletService(cluster, host)),
    readAnswer(host.remote, searchFor(ETCD_MANIFEST, isHeldBack)),
  ]);
  return isAlive(kubelet) && heldBack === '' && !(await isKubeletCutOff(cluster, host));
}

/** An API server that has only this member goes too: it would hold each request of the next kubelet for a minute. */
function stopMember(signal: 'TERM' | 'KILL'): Command {
  return sh`systemctl stop kubelet 2>/dev/null
    for pid in $(${pidsOf('kube-apiserver')}); do
      ! grep -qzx -e '--etcd-servers=[^,]*' /proc/$pid/cmdline || kill -KILL $pid
    done 2>/dev/null
    kill -${signal} $(${pidsOf('etcd')}) 2>/dev/null
    ${awaitEnd(sh`$(${pidsOf('etcd')})`)}`;
}

function awaitEnd(pids: Command): Command {
  return sh`tenths=0
    for pid in ${pids}; do
      while grep -qs . /proc/$pid/cmdline; do
        [ $((tenths += 1)) -lt ${STOP_SECONDS * 10} ] || kill -KILL $pid 2>/dev/null
        sleep 0.1
      done
    done`;
}

export const podRunner: Runner = {
  label: "etcd's pod",
  file: ETCD_MANIFEST,
  // The kubelet may have to pull the image.
  limitSeconds: 300,
  takesNotes: false,
  async read(host, extra) {
    const output = await readSections(host.remote, {
      manifest: textOf(ETCD_MANIFEST),
      processes: commandLinesOf('etcd'),
      kubelet: unitStateOf(KUBELET_UNIT),
      digest: digestOf(host),
      newer: fromFiles(
        "the age of etcd's CA",
        sh`find ${etcdAuthorityPaths(host).certificate} -newer ${ADOPTED_MARK} -newer ${ETCD_MANIFEST}`,
      ),
      extra,
    });
    const startedWith = parseStaticPod(output.manifest)?.environment.get(INPUTS_VARIABLE)?.split(' ')[0];
    const service = {
      phase: await phaseOf(host, output.manifest, output.processes, output.kubelet),
      stale: startedWith ? startedWith !== output.digest.trim() : output.newer !== '',
      ...{ enabled: true, restarts: 0, exitStatus: 0 },
    };
    return { service, installed: podSettings(output.manifest), extra: output.extra };
  },
  foresee(host, state, forecast) {
    const upcoming = [...forecast.among(host.name, [etcdAuthorityPaths(host).certificate]).keys()];
    return Promise.resolve(upcoming.length > 0 ? { ...state, stale: true, upcoming } : state);
  },
  async text(host, settings) {
    const { digest, installed } = await readSections(host.remote, {
      digest: digestOf(host),
      installed: textOf(ETCD_MANIFEST),
    });
    return podManifest(host, settings, digest.trim(), installed);
  },
  write: (host, content) => writeFiles(host, [{ path: NEXT_MANIFEST, content, mode: '0600' }]),
  async start(cluster, host) {
    const isReplaced = await isReplacedByKubelet(cluster, host);
    if (!isReplaced) await mustRun(host, "stop etcd's pod", stopMember('TERM'));
    // The kubelet passes over a name that starts with a dot.
    const staged = ETCD_MANIFEST.replace(/[^/]+$/, '.$&');
    const put = sh`cp ${NEXT_MANIFEST} ${staged} && sync ${staged} && mv -f ${staged} ${ETCD_MANIFEST} && rm ${NEXT_MANIFEST}`;
    const replace = script([
      sh`earlier=$(${pidsOf('etcd')}); set -e`,
      notingReplacedPods(sh`{ ${put}; } || exit`, ['etcd']),
      sh`set +e; ! grep -q . ${ATTEMPT_MARK} || { ${awaitEnd(sh`$earlier`)}; }; true`,
    ]);
    await mustRun(host, "write etcd's manifest", replace);
    await (isReplaced
      ? hastenReplacement(host, [['etcd', ETCD_MANIFEST]])
      : restartService(host, kubeletService(cluster, host)));
  },
  stop: stopMember('KILL'),
  describeDeath: (host) => componentFailure(host, 'etcd'),
};
