import assert from 'node:assert/strict';
import { plannedDiffs, proxyCredentials } from '../../src/operations/plan/diffs.js';
import { hostSpec, plannedCluster } from '../cluster/specs.js';

const patchOf = (before: string, after: string, secrets: string[] = []) =>
  plannedDiffs([{ before, after, beforeHeader: '/etc/file' }], secrets)[0]!.patch;

describe("a plan's diffs", () => {
  it('are unified hunks', () => {
    assert.equal(patchOf('', 'a\n'), '@@ -0,0 +1,1 @@\n+a');
    assert.equal(patchOf('a\nb\n', 'a\nc\n'), '@@ -1,2 +1,2 @@\n a\n-b\n+c');
  });

  it('hold no key that was in the file before', () => {
    const before = 'a\n-----BEGIN EC PRIVATE KEY-----\nMHcCAQEE\n-----END EC PRIVATE KEY-----\n';
    assert.equal(patchOf(before, 'a\n'), '@@ -1,2 +1,1 @@\n a\n-[removed]');
  });

  it("hold no proxy's password, however it is written", () => {
    const proxies = { http_proxy: 'me:a/b@c@proxy:3128', https_proxy: 'http://me:x y z@proxy' };
    const secrets = proxyCredentials(plannedCluster([hostSpec('node1', proxies)]));
    const patch = patchOf('', `A=${proxies.http_proxy}\nB=${proxies.https_proxy}\n`, secrets);
    assert.equal(patch, '@@ -0,0 +1,2 @@\n+A=[removed]@proxy:3128\n+B=http://[removed]@proxy');
  });

  it('are empty where only a secret changes', () => {
    assert.equal(patchOf('password = "old"\n', 'password = "new"\n'), '');
  });
});
