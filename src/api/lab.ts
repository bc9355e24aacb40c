import { call, type OptionTypes } from './call.js';
import { TsprovError } from './error.js';
import type { Lab, LabOptions } from './lab-types.js';

const LAB_OPTIONS: OptionTypes<LabOptions> = {
  nodes: ['number'],
  controlPlanes: ['number'],
  etcdOnly: ['boolean'],
  variables: ['object'],
  kubeVersion: ['string'],
  etcdVersion: ['string'],
  signal: ['AbortSignal'],
  onEvent: ['function'],
};

/** Starts hosts in containers and makes them a cluster. If that fails, it removes them and rejects with TsprovError. */
export async function lab(options: LabOptions = {}): Promise<Lab> {
  let started: Lab | undefined;
  try {
    const { findings } = await call(options, LAB_OPTIONS, {}, async (given, context) => {
      // Loaded here, so that the other calls do without testcontainers.
      const { startTestCluster } = await import('./test-cluster.js');
      const { cluster, warnings } = await startTestCluster(given, context);
      started = cluster;
      return { ok: true, findings: warnings };
    });
    if (!started) throw new TsprovError(findings);
    return started;
  } catch (error) {
    await started?.down();
    throw error;
  }
}
