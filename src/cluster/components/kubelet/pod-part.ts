// A static pod of tsprov's own making, with the files that it mounts.
import { isDeepStrictEqual } from 'node:util';
import { FindingsError } from '../../../core/errors.js';
import { script, sh, type Command } from '../../../transport/command.js';
import { readSections } from '../../../transport/probe.js';
import { textOf } from '../../../transport/question.js';
import type { Cluster, ClusterHost } from '../../hosts/cluster.js';
import { restoreFiles } from '../../hosts/earlier-files.js';
import { mustRun } from '../../hosts/write.js';
import { STATE_DIR } from '../../spec/layout.js';
import { yamlObject } from '../../spec/objects/yaml.js';
import type { Part } from '../part.js';
import { parseStaticPod } from './static-pod.js';
import { ATTEMPT_MARK, componentFailure, runningPodsNamed, type StaticPodName } from './static-pod-state.js';

export interface PodDefinition extends Pick<Part, 'label' | 'key' | 'runsOn' | 'settingsFiles' | 'inspect'> {
  /** Any that the part's pod may have had. */
  readonly names: readonly StaticPodName[];
  readonly wantedName: (cluster: Cluster) => StaticPodName;
  /** Why it does not serve, although its pod is the new one. */
  readonly problem: Part['problem'];
}

/** The pods that are being replaced. None of them outlives a boot. */
const replacedFile = (key: string): string => `/run/tsprov-replaced-${key}`;

/** For just before a manifest is written. */
export function noteReplacement({ key, names }: Pick<PodDefinition, 'key' | 'names'>): Command {
  return sh`mkdir -p ${STATE_DIR}; ${runningPodsNamed(names).command} > ${replacedFile(key)}
    cat ${replacedFile(key)} > ${ATTEMPT_MARK}`;
}

/** Why the kubelet would replace the pod, which goes by a manifest's meaning. */
export function whyReplaced(installed: string, wanted: string, otherwise: string): string | undefined {
  if (isDeepStrictEqual(yamlObject(installed), yamlObject(wanted))) return undefined;
  const { image } = parseStaticPod(wanted)!;
  return parseStaticPod(installed)?.image === image ? otherwise : `its image becomes ${image}`;
}

export function podPart({ names, wantedName, problem, ...part }: PodDefinition): Part {
  const file = replacedFile(part.key);
  const replacementProblem = async ({ remote }: ClusterHost): Promise<string | undefined> => {
    const { running, replaced } = await readSections(remote, {
      running: runningPodsNamed(names),
      replaced: textOf(file),
    });
    const uids = running.match(/\w+/g);
    if (!uids) return `${part.label} is not running`;
    return uids.some((uid) => replaced.includes(uid)) ? `${part.label} still runs with its old settings` : undefined;
  };
  return {
    ...part,
    isWrittenByRole: false,
    limitSeconds: 120,
    problem: async (cluster, host) => (await replacementProblem(host)) ?? problem(cluster, host),
    watch: (cluster, host) => async () => {
      const failure = await componentFailure(host, wantedName(cluster));
      if (failure) throw new FindingsError([failure]);
    },
    async putBack(cluster, host) {
      // The pod from before the change may still run, and then stays.
      const note = sh`failed=$(${runningPodsNamed(names).command} | grep -vF "$(cat ${file} 2>/dev/null; echo no-such-pod)")
        printf %s "\${failed:+$failed\n}" | tee ${file} > ${ATTEMPT_MARK}`;
      const restore = restoreFiles(part.key, part.settingsFiles(cluster, host));
      await mustRun(host, `put back the files of ${part.label}`, script([note, restore]));
    },
  };
}
