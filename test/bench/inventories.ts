import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeClusterInventory } from './cluster-inventory.js';
import { inScratchFolder, inSeconds, medians, printRow, tsprovUsage, type Usage } from './measure.js';

const REPEATS = 3;

const HOSTS_FILE = `{% for host in groups['all'] %}
{{ hostvars[host].access_ip | default(hostvars[host].ip) }} {{ hostvars[host].inventory_hostname }}
{% endfor %}`;

/** `debug` needs no connection. */
function writePlaybook(folder: string, runOnce: boolean): string {
  const msg = "{{ lookup('template', 'hosts.j2').count(' node') }} lines";
  const path = join(folder, `${runOnce ? 'once' : 'each'}.yml`);
  writeFileSync(join(folder, 'hosts.j2'), HOSTS_FILE);
  writeFileSync(
    path,
    JSON.stringify([{ hosts: 'all', gather_facts: false, tasks: [{ debug: { msg }, run_once: runOnce }] }]),
  );
  return path;
}

async function printGrowth(work: string, sizes: number[], run: (size: number) => Promise<Usage>): Promise<void> {
  const runs = await medians(
    REPEATS,
    sizes.map((size) => () => run(size)),
  );
  for (const [index, { seconds, cpuSeconds, mebibytes }] of runs.entries()) {
    printRow(
      `${work}, ${sizes[index]} hosts`,
      inSeconds(seconds),
      inSeconds(cpuSeconds),
      `${mebibytes.toFixed(0)} MiB`,
    );
  }
}

export function benchInventories(): Promise<void> {
  return inScratchFolder(async (scratch) => {
    const inventory = (size: number) => ['-i', writeClusterInventory(scratch, size)];
    const render = (runOnce: boolean) => async (size: number) => {
      const run = await tsprovUsage(['playbook', ...inventory(size), writePlaybook(scratch, runOnce)]);
      assert.equal(run.stdout.split(`"${size} lines"`).length - 1, runOnce ? 1 : size);
      return run;
    };
    printRow('', 'time', 'CPU', 'memory');
    await printGrowth('validate', [1250, 2500, 5000], (size) => tsprovUsage(['validate', ...inventory(size)]));
    await printGrowth('hostvars, once', [1000, 2000, 4000], render(true));
    await printGrowth('hostvars, for each', [250, 500, 1000], render(false));
  });
}
