// `plan` and preflight of a whole cluster on bare hosts. Neither starts Kubernetes, so `systemd` hosts serve.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { labArtifacts } from '../../src/lab/artifacts/index.js';
import { connectEngine, engineTraits } from '../../src/lab/engine.js';
import { groupVariables } from '../../src/lab/group-variables.js';
import type { Lab } from '../../src/lab/index.js';
import { inventoryText } from '../../src/lab/inventory-files.js';
import { labGroups } from '../../src/lab/options.js';
import { chooseRoute } from '../../src/lab/route.js';
import { temporaryLab } from '../support/lab.js';
import { blamed } from '../support/tsprov.js';
import { inSeconds, medians, printRow, ratio, tsprovUsage, type Usage } from './measure.js';

const SIZES = [10, 100];
const REPEATS = 3;

/** Of the first so many hosts, and beside the lab's own, so with its group_vars. */
function writeInventory(lab: Lab, size: number): string {
  const hosts = lab.hosts.slice(0, size);
  const names = hosts.map(({ name }) => name);
  const path = join(lab.dir, `hosts-${size}.yaml`);
  writeFileSync(path, inventoryText(lab.dir, hosts, labGroups(names, { controlPlane: names.slice(0, 3) })));
  return path;
}

async function printGrowth(work: string, run: (size: number) => Promise<Usage>): Promise<void> {
  const runs = await medians(
    REPEATS,
    SIZES.map((size) => () => run(size)),
  );
  const each = runs.map(({ seconds, cpuSeconds }, index) => [seconds, cpuSeconds].map((time) => time / SIZES[index]!));
  for (const [index, { seconds, mebibytes }] of runs.entries()) {
    printRow(
      `${work}, ${SIZES[index]} hosts`,
      inSeconds(seconds),
      ...each[index]!.map(inSeconds),
      `${mebibytes.toFixed(0)} MiB`,
    );
  }
  printRow(`${work}, growth`, '', ...each[1]!.map((time, index) => ratio(time, each[0]![index]!)));
}

async function grow(lab: Lab): Promise<void> {
  const { architecture } = await engineTraits(await connectEngine());
  const artifacts = await labArtifacts(await chooseRoute({}), { architecture, kubernetes: true });
  const { lab: sources, containers } = groupVariables(artifacts, 'containers');
  // The default range of the pods holds 64 nodes.
  const variables = { ...sources, ...containers, kube_pods_subnet: '10.128.0.0/12' };
  const args = (size: number): string[] => ['-i', writeInventory(lab, size), '-e', JSON.stringify(variables), '--json'];
  // Fills the controller's cache.
  await tsprovUsage(['plan', ...args(SIZES[0]!)]);
  printRow('', 'time', 'time a host', 'CPU a host', 'memory');
  await printGrowth('plan', async (size) => {
    const run = await tsprovUsage(['plan', ...args(size)]);
    assert.match(run.stdout, new RegExp(`"node${size}"`));
    return run;
  });
  // An `apply` that is refused has run every check, and nothing else.
  await lab.output('node1', 'systemd-run --unit rival systemd-socket-activate -l 127.0.0.1:10248 true');
  await printGrowth('preflight', async (size) => {
    const run = await tsprovUsage(['apply', ...args(size)], { exitCode: 1 });
    assert.deepEqual(blamed(JSON.parse(run.stdout)), ['port-in-use node1']);
    return run;
  });
}

export async function benchPreflight(): Promise<void> {
  const { lab, remove } = await temporaryLab({ kind: 'systemd', nodes: SIZES.at(-1) });
  // A removal that fails must not hide why the benchmark did.
  await grow(lab).finally(() => remove().catch(console.error));
}
