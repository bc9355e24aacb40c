// The control plane's static pods as their host sees them: there may be no API server to ask.
import { finding, type Finding, type Subject } from '../../../core/findings.js';
import { script, sh, type Command } from '../../../transport/command.js';
import { nonEmptyLines, readSections } from '../../../transport/probe.js';
import { checked, hintFrom, searchFor, textOf, type Question } from '../../../transport/question.js';
import type { Cluster, ClusterHost } from '../../hosts/cluster.js';
import { isHealthzOk } from '../../hosts/http.js';
import { pidsOf } from '../../hosts/processes.js';
import { KubeClient, type ReadinessProblem } from '../../kube-api/client.js';
import { MANIFEST_DIR, STATE_DIR } from '../../spec/layout.js';
import type { PodSpec } from '../../spec/objects/types.js';
import { yamlObject } from '../../spec/objects/yaml.js';
import { subjectNamed } from '../../spec/subjects.js';
import { failureCause } from './pod-failure.js';
import { parseStaticPod, COMPONENTS, INPUTS_VARIABLE, type Component } from './static-pod.js';

/**
 * Written whenever the pods are given a reason to start: only what was logged since then counts. It lists the UIDs of
 * the pods that are being replaced, which may well crash once more before the kubelet notices.
 */
export const ATTEMPT_MARK = `${STATE_DIR}/control-plane.attempt`;

const WITHOUT_REPLACED_PODS = sh`grep -vF "$(cat ${ATTEMPT_MARK}; echo no-such-pod)"`;

export type StaticPodName = Component | 'etcd' | 'nginx-proxy' | 'haproxy' | 'kube-vip';

const HEALTH_PORTS = { 'kube-controller-manager': 10257, 'kube-scheduler': 10259 } as const;

export function manifestPath(component: Component | 'etcd'): string {
  return `${MANIFEST_DIR}/${component}.yaml`;
}

/** Lists a component's log files, newest first. Each path holds its pod's UID. */
function logsOf(component: StaticPodName): Command {
  return sh`ls -t /var/log/pods/kube-system_${component}-*/${component}/*.log 2>/dev/null`;
}

/** The UIDs of those that have a process, one a line. Only a static pod's is 32 digits in a row, and a cluster within a pod does not count. */
export const RUNNING_STATIC_PODS = searchFor(
  "the static pods' processes",
  sh`grep -hs kubepods /proc/[0-9]*/cgroup | sed -E 's/(pod[0-9a-f][0-9a-f_-]{31,35}).*/\\1/' |
    sed -nE 's,.*pod([0-9a-f]{32})$,\\1,p' | sort -u`,
);

/** Those of them that are pods of these names. A pod's folder of logs ends in its UID. */
export function runningPodsNamed(names: readonly StaticPodName[]): Question {
  const folders = names.map((name) => sh`/var/log/pods/kube-system_${name}-*_"$uid"`);
  const command = sh`for uid in $(${RUNNING_STATIC_PODS.command}); do
      [ -z "$(ls -d ${folders} 2>/dev/null)" ] || echo "$uid"
    done`;
  return searchFor(RUNNING_STATIC_PODS.subject, command);
}

/** Wraps a command that rewrites manifests, so that the pods which it replaces are noted in the mark. */
export function notingReplacedPods(rewrite: Command, rewritten: readonly (Component | 'etcd')[] = COMPONENTS): Command {
  const pods = rewritten.map(
    (component) =>
      sh`echo "$(${logsOf(component)} | sed -n '1s|.*_\\([0-9a-f]*\\)/.*|\\1|p')" "$(cksum 2>/dev/null < ${manifestPath(component)})" ${manifestPath(component)}`,
  );
  return sh`before=$(${script(pods)})
    ${rewrite}
    echo "$before" | while read -r uid sum size path; do
      [ -z "$path" ] || [ "$sum $size" = "$(cksum < "$path")" ] || echo "$uid"
    done > ${ATTEMPT_MARK}`;
}

/**
 * One line for each process of the program: its arguments and its digest. Of several, only those that listen count: a
 * kubelet that has just started runs the new pod beside the old one, which holds the port and answers the probes.
 */
export function commandLinesOf(program: StaticPodName): Question {
  const command = sh`pids=$(${pidsOf(program)})
    for pid in $pids; do
      [ "$pid" = "$pids" ] || ${checked(sh`ss -Hltnp`)} | grep -q "pid=$pid," || continue
      cat /proc/$pid/cmdline; grep -z ${`^${INPUTS_VARIABLE}=`} /proc/$pid/environ; echo
    done`;
  return searchFor(`the processes of ${program}`, command);
}

export function runsAsWritten(manifest: string, processes: string): boolean {
  const container = yamlObject<{ spec: Partial<PodSpec> }>(manifest).spec?.containers?.[0];
  const inputs = container?.env
    ?.filter(({ name }) => name === INPUTS_VARIABLE)
    .map(({ name, value }) => `${name}=${value}`);
  const expected = [...(container?.command ?? []), ...(container?.args ?? []), ...(inputs ?? []), ''].join('\0');
  return nonEmptyLines(processes).includes(expected);
}

/** Why the component is not serving as its manifest says, or undefined if it is. */
export async function componentProblem(
  cluster: Cluster,
  host: ClusterHost,
  component: Component,
): Promise<ReadinessProblem | undefined> {
  const { manifest, processes } = await readSections(host.remote, {
    manifest: textOf(manifestPath(component)),
    processes: commandLinesOf(component),
  });
  if (!parseStaticPod(manifest)) return { reason: `${manifestPath(component)} is missing or damaged` };
  if (processes === '') return { reason: 'it is not running' };
  if (!runsAsWritten(manifest, processes)) return { reason: 'it still runs with its old settings' };
  if (component !== 'kube-apiserver') {
    const answers = await isHealthzOk(host.remote, HEALTH_PORTS[component], 'https');
    return answers ? undefined : { reason: 'it does not answer' };
  }
  const api = KubeClient.on(cluster, host);
  return api.readinessProblem().finally(() => api.close());
}

/**
 * A manifest that is no valid pod leaves no pod and no log. The kubelet reads it again every 20 s and complains each
 * time. A complaint from the second in which it was written may be about the one before.
 */
function lastRefusalOf(component: StaticPodName): Command {
  const stem = `${MANIFEST_DIR}/${component}.`;
  return sh`written=$(stat -c %Y ${stem}y*ml | sort -n | tail -n 1); recent=$(($(date +%s) - 60))
    journalctl -u kubelet -b -o cat --since "@$((written < recent ? recent : written + 1))" |
      grep -F 'Could not process manifest file' | grep -F ${`path="${stem}`} | grep 'ml"$' | tail -n 1`;
}

/** The code and the subject of a finding that it is down. */
export function asDown(component: StaticPodName): { code: 'apiserver-down' | 'component-down'; subject: Subject } {
  return {
    code: component === 'kube-apiserver' ? 'apiserver-down' : 'component-down',
    subject: subjectNamed(component),
  };
}

/** The reason why a component has died or cannot be started, once there is one. */
export async function componentFailure(
  { name, remote }: ClusterHost,
  component: StaticPodName,
): Promise<Finding | undefined> {
  const output = await readSections(remote, {
    pod: hintFrom(
      `the log of ${component}`,
      sh`if ${pidsOf(component)} >/dev/null; then echo running; else
        echo stopped
        newest=$(${logsOf(component)} | ${WITHOUT_REPLACED_PODS} | head -n 1)
        [ ! ${ATTEMPT_MARK} -nt "$newest" ] && tail -n 400 "$newest" | cut -d ' ' -f 4-
      fi`,
    ),
    earlier: hintFrom(
      `the log of ${component}`,
      sh`tail -n 5 "$(${logsOf(component)} | ${WITHOUT_REPLACED_PODS} | sed -n 2p)"`,
    ),
    kubelet: hintFrom(
      "the kubelet's log",
      sh`journalctl -u kubelet -b -o cat --reverse -n 300 --since "@$(stat -c %Y ${ATTEMPT_MARK} || echo 0)" | tac |
      grep -F 'Error syncing pod' | grep -F ${`kube-system/${component}`} | ${WITHOUT_REPLACED_PODS}`,
    ),
    refusal: hintFrom("the kubelet's log", lastRefusalOf(component)),
  });
  const [, reason, path] = /err="(.*)" path="(.*)"/.exec(output.refusal) ?? [];
  if (reason !== undefined) {
    return finding({
      ...asDown(component),
      hosts: [name],
      message: `${component} on ${name} cannot be started: the kubelet refuses ${path}: ${reason}`,
      evidence: [reason],
      fix: 'Mend the setting that makes this field, such as kubeadm_patches or an extra volume, and run apply again.',
    });
  }
  const [state, ...log] = nonEmptyLines(output.pod);
  const cause = failureCause({
    isRunning: state === 'running',
    log,
    earlierLog: nonEmptyLines(output.earlier),
    syncErrors: nonEmptyLines(output.kubelet),
  });
  if (cause === undefined) return undefined;
  return finding({
    ...asDown(component),
    hosts: [name],
    message: `${component} on ${name} ${log.length > 0 ? 'died' : 'cannot be started'}: ${cause}`,
    evidence: [cause],
    fix: `Mend that cause and run apply again. The whole log is under /var/log/pods on ${name}.`,
  });
}
