import { FindingsError } from '../../../core/errors.js';
import type { Cluster, ClusterHost } from '../../hosts/cluster.js';
import { watchUnit } from '../../hosts/units.js';
import { KUBELET_UNIT } from '../../spec/layout.js';
import { componentFailure, componentProblem } from '../kubelet/static-pod-state.js';
import { COMPONENTS, type Component } from '../kubelet/static-pod.js';
import type { Part } from '../part.js';
import { inspectManifests } from './manifests.js';
import { CONTROL_PLANE_KEY, controlPlaneFiles, putBackControlPlane } from './put-back.js';

async function problemsOf(cluster: Cluster, host: ClusterHost): Promise<Map<Component, string>> {
  const problems = await Promise.all(COMPONENTS.map((component) => componentProblem(cluster, host, component)));
  return new Map(
    COMPONENTS.flatMap((component, index) => (problems[index] ? [[component, problems[index].reason]] : [])),
  );
}

/** kubeadm writes the static pods on every control-plane host alike: none is the first, and none has to join. */
export const controlPlanePart: Part = {
  label: 'the control plane',
  key: CONTROL_PLANE_KEY,
  isWrittenByRole: false,
  limitSeconds: 600,
  runsOn: (_, host) => host.isControlPlane,
  settingsFiles: controlPlaneFiles,
  inspect: inspectManifests,
  async problem(cluster, host) {
    const problems = await problemsOf(cluster, host);
    return Array.from(problems, ([component, problem]) => `${component}: ${problem}`).join('; ') || undefined;
  },
  watch(cluster, host) {
    const checkKubelet = watchUnit(host, KUBELET_UNIT);
    return async () => {
      await checkKubelet();
      const unhealthy = (await problemsOf(cluster, host)).keys();
      const failures = await Promise.all(Array.from(unhealthy, (component) => componentFailure(host, component)));
      const found = failures.filter((failure) => failure !== undefined);
      if (found.length > 0) throw new FindingsError(found);
    };
  },
  putBack: putBackControlPlane,
};
