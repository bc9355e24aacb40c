// `npm run bench [PART...]`. docs/performance.md says what each part measures.
import { cpus } from 'node:os';

const PARTS: Record<string, () => Promise<void>> = {
  startup: async () => (await import('./startup.js')).benchStartup(),
  inventories: async () => (await import('./inventories.js')).benchInventories(),
  galaxy: async () => (await import('./galaxy.js')).benchGalaxy(),
  playbook: async () => (await import('./playbook.js')).benchPlaybook(),
  latency: async () => (await import('./latency.js')).benchLatency(),
  'heavy-tasks': async () => (await import('./heavy-tasks.js')).benchHeavyTasks(),
  scale: async () => (await import('./scale.js')).benchScale(),
  width: async () => (await import('./width.js')).benchWidth(),
  preflight: async () => (await import('./preflight.js')).benchPreflight(),
  cluster: async () => (await import('./cluster.js')).benchCluster(),
  uplink: async () => (await import('./uplink.js')).benchUplink(),
  'test-clusters': async () => (await import('./test-clusters.js')).benchTestClusters(),
  kubespray: async () => (await import('./kubespray.js')).benchKubespray(),
};

const asked = process.argv.slice(2);
const unknown = asked.find((name) => !Object.hasOwn(PARTS, name));
if (unknown !== undefined) {
  console.error(`There is no part called '${unknown}'. Choose from: ${Object.keys(PARTS).join(', ')}.`);
  process.exit(2);
}
console.log(`${cpus().length} cores of ${cpus()[0]?.model}, Node ${process.version}`);
for (const name of asked.length > 0 ? asked : Object.keys(PARTS)) {
  console.log(`\n${name}`);
  await PARTS[name]!();
}
