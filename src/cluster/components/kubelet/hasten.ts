// A kubelet that finds a static pod's predecessor still ending tries again only after 10 to 15 s. Controllers lose their
// leases in that time. A manifest that is taken away and put back is tried within three.
import { EXIT_ON_SIGNALS, script, sh } from '../../../transport/command.js';
import { mustRun, type NamedHost } from '../../hosts/write.js';
import { ATTEMPT_MARK, runningPodsNamed, type StaticPodName } from './static-pod-state.js';

/** After that, the kubelet's own try is as near. */
const WORTH_SECONDS = 8;

/** For just after the manifests of running pods have been written, and those pods noted in the mark. */
export async function hastenReplacement(
  host: NamedHost,
  manifests: readonly (readonly [StaticPodName, string])[],
): Promise<void> {
  const awaitEnd = sh`last=$(($(date +%s) + ${WORTH_SECONDS}))
    for uid in $(cat ${ATTEMPT_MARK}); do
      while [ -d "/var/lib/kubelet/pods/$uid/volumes" ]; do [ "$(date +%s)" -lt $last ] || exit 0; sleep 0.1; done
    done`;
  const waiting = manifests.map(
    ([name, path]) => sh`[ -n "$(${runningPodsNamed([name]).command})" ] || set -- "$@" ${path}`,
  );
  // The kubelet passes over a name that starts with a dot.
  const offerAgain = sh`aside() { echo "\${1%/*}/.\${1##*/}.aside"; }
    trap 'for path do [ -e "$path" ] || mv "$(aside "$path")" "$path"; done' EXIT; ${EXIT_ON_SIGNALS}
    for path do mv "$path" "$(aside "$path")"; done
    sleep 0.2`;
  const isReplacing = sh`grep -q . ${ATTEMPT_MARK} && systemctl is-active --quiet kubelet || exit 0; set --`;
  await mustRun(host, 'have the new pods started', script([isReplacing, awaitEnd, ...waiting, offerAgain]));
}
