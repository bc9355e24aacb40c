import { readFileSync } from 'node:fs';
import { Agent, request } from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseKubeconfig } from '../../src/cluster/kube-api/kubeconfig.js';
import type { Lab } from '../../src/lab/index.js';

const SECRETS = '/api/v1/namespaces/default/secrets';
const ETCD_OR_SHUTDOWN = /etcdserver|context (canceled|deadline)|shutting down|rpc error/;
let serial = 0;

/**
 * Does the work while each API server in turn writes a Secret, which every other then reads from etcd. Gives the reads
 * that succeeded, and the answers that were wrong. A server that is away or not ready gives neither.
 */
export async function secretReadsDuring(lab: Lab, servers: readonly string[], work: () => Promise<unknown>) {
  const { certificate: cert, key } = parseKubeconfig(readFileSync(lab.kubeconfig, 'utf8'));
  const agent = new Agent({ cert, key, rejectUnauthorized: false, keepAlive: true });
  const ask = (server: string, method: string, path: string, body?: object) =>
    new Promise<{ status: number; body: string }>((resolve, reject) => {
      const { address: host, port } = lab.host(server).api;
      const headers = { 'content-type': 'application/json' };
      request({ agent, host, port, method, path, headers, signal: AbortSignal.timeout(3000) }, (response) => {
        text(response).then((answer) => resolve({ status: response.statusCode!, body: answer }), reject);
      })
        .on('error', reject)
        .end(body && JSON.stringify(body));
    }).catch(() => ({ status: 0, body: '' }));
  const outcome = { reads: 0, failures: [] as string[] };
  const state = { isOver: false };
  const writeThrough = async (writer: string) => {
    while (!state.isOver) {
      await sleep(700);
      const name = `watched-${serial++}`;
      if ((await ask(writer, 'POST', SECRETS, { metadata: { name }, stringData: { name } })).status !== 201) continue;
      for (const reader of servers.filter((other) => other !== writer)) {
        const { status, body } = await ask(reader, 'GET', `${SECRETS}/${name}`);
        if (body.includes(btoa(name))) outcome.reads++;
        else if ([200, 404, 500].includes(status) && !ETCD_OR_SHUTDOWN.test(body))
          outcome.failures.push(`${reader} read ${name} of ${writer}: ${body}`);
      }
    }
  };
  await Promise.all([...servers.map(writeThrough), work().finally(() => (state.isOver = true))]);
  agent.destroy();
  return outcome;
}
