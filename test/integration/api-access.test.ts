import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, request } from 'undici';
import { startApiServer } from '../support/api-server.js';

/** Takes each token for the name of a user, lets `permitted` do anything, and keeps the audit events. */
async function startWebhooks() {
  const audited: string[] = [];
  const answer = async (incoming: IncomingMessage, response: ServerResponse) => {
    const review = JSON.parse(await text(incoming));
    for (const { user } of review.items ?? []) audited.push(user.username);
    const status =
      review.kind === 'TokenReview'
        ? { authenticated: true, user: { username: review.spec.token } }
        : { allowed: review.spec?.user === 'permitted' };
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ apiVersion: review.apiVersion, kind: review.kind, status }));
  };
  const server = createServer((incoming, response) => void answer(incoming, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { server, audited, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

const ADMISSION = {
  kube_apiserver_enable_admission_plugins: ['EventRateLimit', 'PodSecurity', 'PodNodeSelector', 'ResourceQuota'],
  kube_apiserver_disable_admission_plugins: ['ServiceAccount'],
  kube_apiserver_admission_control_config_file: true,
  kube_apiserver_admission_event_rate_limits: { each: { type: 'User', qps: 1, burst: 1, cache_size: 10 } },
  kube_apiserver_admission_plugins_podnodeselector_default_node_selector: 'tier=plain',
  ...{ kube_pod_security_use_default: true, kube_pod_security_default_enforce: 'restricted' },
};

const BY_FILES = {
  kube_apiserver_use_authentication_config_file: true,
  kube_apiserver_authentication_config_anonymous: { enabled: true, conditions: [{ path: '/livez' }] },
  kube_apiserver_use_authorization_config_file: true,
  kube_apiserver_authorization_config_authorizers: [
    { type: 'Node', name: 'node' },
    { type: 'RBAC', name: 'rbac' },
    {
      ...{ type: 'Webhook', name: 'hook' },
      webhook: {
        ...{ timeout: '5s', subjectAccessReviewVersion: 'v1', failurePolicy: 'NoOpinion' },
        connectionInfo: { type: 'KubeConfigFile', kubeConfigFile: '/etc/kubernetes/webhook-authorization-config.yaml' },
      },
    },
  ],
};

const CASES = [
  ['1.34.3', 'configuration files', BY_FILES, 401],
  ['1.30.3', 'flags', { authorization_modes: ['Node', 'RBAC', 'Webhook'] }, 200],
] as const;

for (const [version, means, variables, anonymousStatus] of CASES) {
  describe(`the API server of Kubernetes ${version}, with webhooks by ${means}`, function () {
    this.timeout(600_000);
    let started: Awaited<ReturnType<typeof startApiServer>>;
    let hooks: { server: Server; audited: string[]; url: string };

    before(async () => {
      const { url } = (hooks = await startWebhooks());
      started = await startApiServer(version, () => ({
        ...ADMISSION,
        ...variables,
        ...{ kube_webhook_token_auth: true, kube_webhook_token_auth_url: url },
        ...{ kube_webhook_authorization: true, kube_webhook_authorization_url: url },
        ...{ kubernetes_audit_webhook: true, audit_webhook_server_url: url },
      }));
    });
    after(async () => {
      await started?.stop();
      hooks?.server.close();
    });

    async function ask(user: string | undefined, path: string, object?: object) {
      const dispatcher = new Agent({ connect: { ca: readFileSync(`${started.root}/etc/kubernetes/ssl/ca.crt`) } });
      const { statusCode, body } = await request(`https://127.0.0.1:${started.port}${path}`, {
        dispatcher,
        headers: { 'content-type': 'application/json', ...(user && { authorization: `Bearer ${user}` }) },
        ...(object && { method: 'POST', body: JSON.stringify(object) }),
      });
      const answer = await body.text();
      await dispatcher.close();
      return { statusCode, answer };
    }

    it('asks the webhooks who a token is, and what that user may do', async () => {
      assert.equal((await ask('permitted', '/api/v1/pods')).statusCode, 200);
      assert.match((await ask('other', '/api/v1/pods')).answer, /User \\"other\\" cannot list/);
    });

    it('sends audit events to the webhook', async () => {
      await ask('noted', '/api/v1/pods');
      while (!hooks.audited.includes('noted')) await sleep(100);
    });

    it('answers without credentials where it is told to', async () => {
      assert.equal((await ask(undefined, '/livez')).statusCode, 200);
      assert.equal((await ask(undefined, '/version')).statusCode, anonymousStatus);
    });

    it('enforces the default Pod Security outside kube-system, and adds the default node selector', async () => {
      const pod = { metadata: { name: 'plain' }, spec: { containers: [{ name: 'one', image: 'none' }] } };
      const { answer } = await ask('permitted', '/api/v1/namespaces/kube-public/pods', pod);
      assert.match(answer, /violates PodSecurity \\"restricted:v1\.3[04]/);
      const exempt = await ask('permitted', '/api/v1/namespaces/kube-system/pods', pod);
      assert.deepEqual(JSON.parse(exempt.answer).spec.nodeSelector, { tier: 'plain' });
    });

    it('limits the rate of events', async () => {
      const event = { metadata: { generateName: 'e' }, involvedObject: { namespace: 'kube-system' } };
      const tries = Array.from({ length: 10 }, () => ask('permitted', '/api/v1/namespaces/kube-system/events', event));
      assert.deepEqual(new Set((await Promise.all(tries)).map(({ statusCode }) => statusCode)), new Set([201, 429]));
    });
  });
}
