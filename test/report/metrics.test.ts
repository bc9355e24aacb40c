import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../../src/core/package-files.js';
import { formatMetrics } from '../../src/report/cluster/metrics.js';
import { checkMetrics, promtool } from '../support/prometheus.js';
import { scratchFiles } from '../support/scratch-files.js';
import { tsprov } from '../support/tsprov.js';

describe("status's metrics", function () {
  this.timeout(600_000);
  const member = { host: 'a', name: 'a', state: 'healthy', isLeader: true, databaseBytes: 9, quotaBytes: 10 };
  const unseen = {
    host: null,
    name: '',
    id: 'f0',
    state: 'unknown',
    isLeader: false,
    databaseBytes: null,
    quotaBytes: null,
  };
  const certificate = { host: 'a', path: '/a "b"\\\n', authority: 'etcd CA', notAfter: '1970-01-11T00:00:00Z' };
  const status = {
    ok: false,
    findings: Array(2).fill({ code: 'unit-failed', severity: 'error' }),
    members: [member, unseen],
    nodes: [{ name: 'a', host: 'a', state: 'not-ready' }],
    certificates: [certificate, certificate],
    versions: [{ variable: 'etcd_version', version: '3.6.14' }],
    snapshots: [{ host: 'a', savedAt: '1970-01-01T00:01:00Z' }],
    reboots: [{ host: 'a', reason: '/run/reboot-required exists' }],
  };
  const text = formatMetrics(status as never, undefined, new Date(5000));

  it('have each series once, and none for what is not known', async () => {
    await checkMetrics(text);
    assert.deepEqual(text.match(/(?<=^tsprov_).*/gm), [
      'status_ok 0',
      'status_timestamp_seconds 5',
      'findings{code="unit-failed",severity="error"} 2',
      'etcd_member_healthy{member="a",host="a"} 1',
      'etcd_member_healthy{member="f0"} 0',
      'etcd_member_leader{member="a",host="a"} 1',
      'etcd_member_leader{member="f0"} 0',
      'etcd_database_bytes{member="a",host="a"} 9',
      'etcd_quota_bytes{member="a",host="a"} 10',
      'etcd_last_snapshot_timestamp_seconds{host="a"} 60',
      'node_ready{node="a",host="a"} 0',
      'reboot_wanted{host="a"} 1',
      'certificate_expiry_timestamp_seconds{host="a",path="/a \\"b\\"\\\\\\n",authority="etcd CA"} 864000',
      'version_info{variable="etcd_version",version="3.6.14"} 1',
    ]);
  });

  it("set off each of the manual's alerts for such a cluster", async () => {
    const page = readFileSync(packageFile('docs/monitoring.md'), 'utf8');
    const queries = Array.from(page.matchAll(/^\|[^|]+\| `([^`]+ (?:[<>]|==) [^`]+)`/gm), ([, query]) => query);
    assert.equal(queries.length, 5);
    const series = Array.from(text.matchAll(/^(tsprov_.*) (\d+)$/gm), ([, name, value]) => ({
      series: name,
      values: `${value}+0x3`,
    }));
    const checks = queries.map((query) => ({
      expr: `count(${query})`,
      eval_time: '3d',
      exp_samples: [{ labels: '{}', value: 1 }],
    }));
    const test = {
      evaluation_interval: '1d',
      tests: [{ interval: '1d', input_series: series, promql_expr_test: checks }],
    };
    const { status: code, output } = await promtool([
      'test',
      'rules',
      join(scratchFiles({ 't.yml': JSON.stringify(test) }), 't.yml'),
    ]);
    assert.equal(code, 0, output);
  });

  it('say that status failed where the inventory cannot be read', async () => {
    const { stdout, exitCode } = await tsprov(['status', '--prometheus', '-i', 'missing.yaml'], {
      cwd: scratchFiles({}),
    });
    assert.equal(exitCode, 1);
    assert.match(stdout, /^tsprov_status_ok(\{.*\})? 0$/m);
  });
});
