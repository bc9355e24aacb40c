import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { get } from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Endpoint } from '../../src/lab/record.js';
import type { LabHosts } from './lab-hosts.js';

async function notReadyBecause({ address: host, port }: Endpoint): Promise<string | undefined> {
  const options = { host, port, path: '/readyz', rejectUnauthorized: false, signal: AbortSignal.timeout(15_000) };
  try {
    const [response] = (await once(get(options), 'response')) as [IncomingMessage];
    const checks = await text(response);
    return response.statusCode === 200 ? undefined : (checks.match(/^\[-\].*/gm)?.join(', ') ?? checks);
  } catch (error) {
    return String(error);
  }
}

/** Does the work, and gives the reasons for each time that none of the API servers was ready. */
export async function outagesDuring(
  lab: LabHosts,
  servers: readonly string[],
  work: () => Promise<unknown>,
  pauseMs = 300,
): Promise<string[]> {
  const outages: string[] = [];
  const state = { isOver: false };
  const watch = async () => {
    while (!state.isOver) {
      const reasons = await Promise.all(servers.map((name) => notReadyBecause(lab.host(name).api)));
      if (!reasons.includes(undefined)) outages.push(reasons.join('; '));
      await sleep(pauseMs);
    }
  };
  await Promise.all([watch(), work().finally(() => (state.isOver = true))]);
  return outages;
}
