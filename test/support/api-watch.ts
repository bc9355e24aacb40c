import { get } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Endpoint } from '../../src/lab/record.js';
import type { LabHosts } from './lab-hosts.js';

function isReady({ address: host, port }: Endpoint): Promise<boolean> {
  const options = { host, port, path: '/readyz', rejectUnauthorized: false, signal: AbortSignal.timeout(15_000) };
  return new Promise((resolve) => {
    get(options, (response) => resolve(response.resume().statusCode === 200)).on('error', () => resolve(false));
  });
}

/** Does the work, and gives the number of times that none of the API servers was ready. */
export async function outagesDuring(
  lab: LabHosts,
  servers: readonly string[],
  work: () => Promise<unknown>,
  pauseMs = 300,
): Promise<number> {
  const state = { outages: 0, isOver: false };
  const watch = async () => {
    while (!state.isOver) {
      const answers = await Promise.all(servers.map((name) => isReady(lab.host(name).api)));
      state.outages += Number(!answers.includes(true));
      await sleep(pauseMs);
    }
  };
  await Promise.all([watch(), work().finally(() => (state.isOver = true))]);
  return state.outages;
}
