import assert from 'node:assert/strict';
import { request } from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { randomUUID } from 'node:crypto';
import type { Lab } from '../../src/lab/index.js';
import { etcdctl, eventually } from './cluster.js';

const PAUSE_MS = 100;

/** A client that writes to etcd all the time, through whichever member takes it, and remembers what was acknowledged. */
export class EtcdWriter {
  readonly acknowledged: string[] = [];
  private readonly prefix = `writer/${randomUUID()}/`;
  private readonly writing: Promise<void>;
  private isStopped = false;

  constructor(private readonly lab: Lab) {
    this.writing = this.write();
  }

  /** Resolves once a write that began after this call has been acknowledged. */
  async progressed(): Promise<void> {
    const target = this.acknowledged.length + 2;
    await eventually(async () => assert.ok(this.acknowledged.length >= target, 'etcd takes no writes'), 60);
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    await this.writing;
  }

  /** Asks etcd's own tool on `host` for the keys, and for each member's hash. */
  async assertKept(host: string, keys: readonly string[] = this.acknowledged): Promise<void> {
    const found = new Set((await etcdctl(this.lab, host, `get --prefix --keys-only ${this.prefix}`)).split('\n'));
    assert.deepEqual(
      keys.filter((key) => !found.has(key)),
      [],
    );
    await eventually(async () => {
      const { header } = JSON.parse(await etcdctl(this.lab, host, 'get health -w json'));
      const hashes = await etcdctl(this.lab, host, `endpoint hashkv --cluster --rev ${header.revision} -w json`);
      assert.equal(new Set(hashes.match(/"hash":\d+/g)).size, 1, hashes);
    }, 20);
  }

  private async write(): Promise<void> {
    let credentials = '';
    for (let count = 0, turn = 0; !this.isStopped; count++, await sleep(PAUSE_MS)) {
      const { name, address } = this.lab.hosts[turn % this.lab.hosts.length]!;
      try {
        credentials ||= await this.lab.output(
          name,
          `cat /etc/ssl/etcd/ssl/admin-${name}*.pem || cat /etc/kubernetes/ssl/etcd/healthcheck-client.*`,
        );
        await put(address, credentials, this.prefix + count);
        this.acknowledged.push(this.prefix + count);
      } catch {
        [turn, credentials] = [turn + 1, ''];
      }
    }
  }
}

function put(host: string, credentials: string, key: string): Promise<void> {
  const tls = { cert: credentials, key: credentials, rejectUnauthorized: false };
  const options = { host, port: 2379, path: '/v3/kv/put', method: 'POST', signal: AbortSignal.timeout(3000), ...tls };
  return new Promise((resolve, reject) => {
    request(options, (response) => {
      text(response).then((body) => (response.statusCode === 200 ? resolve() : reject(new Error(body))), reject);
    })
      .on('error', reject)
      .end(JSON.stringify({ key: Buffer.from(key).toString('base64') }));
  });
}
