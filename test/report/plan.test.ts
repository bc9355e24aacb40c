import assert from 'node:assert/strict';
import { versionEffects } from '../../src/cluster/components/versions/changes.js';
import { fileDiff, interrupting, onHost, recordOf, withEffect, type Step } from '../../src/cluster/hosts/change.js';
import { Forecast } from '../../src/cluster/hosts/forecast.js';
import { withHosts } from '../../src/cluster/spec/spec.js';
import type { RunEvent } from '../../src/engine/events.js';
import type { Plan } from '../../src/operations/plan.js';
import { ChangeLog, changeOf } from '../../src/operations/plan/change-log.js';
import { summaryOf } from '../../src/operations/plan/summary.js';
import { planMarkdown } from '../../src/report/cluster/plan-markdown.js';
import { formatPlan } from '../../src/report/cluster/plan.js';
import { toDict, type PlainRecord } from '../../src/values/plain.js';
import { specFrom } from '../cluster/specs.js';

interface Task {
  steps?: Step[];
  result?: PlainRecord;
  diffs?: object[];
  tags?: string[];
}

/** One task that would change the hosts a and b, of which only a has a kubelet. */
function planOf(on: (host: string) => Task, ok = true): Plan {
  const log = new ChangeLog(new Forecast());
  for (const host of ['a', 'b']) {
    const { steps, result, diffs = [], tags = [] } = on(host);
    const task = {
      id: 1,
      play: 'p',
      name: 'Write it',
      action: steps ? 'tsprov.cluster.it' : 'ansible.builtin.file',
      tags,
    };
    const fields = toDict({ ...result, step_records: steps && JSON.stringify(steps.map(recordOf)) });
    log.record({ type: 'task-result', status: 'changed', task, host, result: fields, diffs } as unknown as RunEvent);
  }
  const entries = log.entries(['sesame'], ['a']);
  const outcome = { ok, findings: [], changed: 2, summary: summaryOf(entries, []), changes: entries.map(changeOf) };
  return { entries, outcome, clusterName: 'shop' };
}

const shown = (plan: Plan) => formatPlan(plan, (tone, text) => (text.length === 1 ? tone + text : text));
const body = (plan: Plan) => shown(plan).slice(shown(plan).indexOf('') + 1);

describe("a plan's steps", () => {
  const cases: [string, (host: string) => Task, string[]][] = [
    [
      'are said once for hosts that do the same',
      () => ({ result: { path: '/x' } }),
      ['green* write it (/x) on a and b'],
    ],
    [
      'are so with their reason',
      (host) => ({ steps: [onHost('issue it', host, 'why')] }),
      ['green* issue it on a and b: why'],
    ],
    [
      'are never joined by their words',
      (host) => ({ steps: [`log on ${host}`] }),
      ['green* log on a', 'green* log on b'],
    ],
    [
      'are kept apart where only one host is interrupted',
      () => ({ tags: ['restarts_pods'] }),
      ['yellow* write it on a', 'green* write it on b'],
    ],
    ['say "remove" of what goes', () => ({ result: { path: '/x', state: 'absent' } }), ['red- remove /x on a and b']],
  ];
  for (const [title, on, lines] of cases) it(title, () => assert.deepEqual(body(planOf(on)), lines));

  it('are sentences in the JSON form, with no secret', () => {
    const step = {
      ...withEffect(onHost('restart sesame', 'a', 'sesame'), 'restart', 'sesame', 'a'),
      interrupts: 'node',
    };
    const plan = planOf(() => ({ steps: ['look', step as Step], diffs: [fileDiff('a', '/sesame', '', 'x\n')] }));
    const [change] = plan.outcome.changes;
    assert.deepEqual(Object.keys(change!), ['task', 'host', 'steps', 'interruptions', 'diffs']);
    assert.deepEqual(change!.interruptions, [{ sentence: change!.steps[1], interrupts: 'node' }]);
    assert.deepEqual(change!.diffs, [{ name: 'a:/[removed]', patch: '@@ -0,0 +1,1 @@\n+x' }]);
    assert.doesNotMatch(JSON.stringify(plan), /sesame/);
  });
});

describe("a plan's diffs", () => {
  const diffs = (before: (host: string) => string, after: (host: string) => string) =>
    body(planOf((host) => ({ steps: [], diffs: [fileDiff(host, '/f', before(host), after(host))] }))).map((line) =>
      line.trim(),
    );

  it('are shown once for the hosts that share them', () =>
    assert.deepEqual(
      diffs(
        () => '',
        () => 'x\n',
      ),
      ['/f on a and b', '@@ -0,0 +1,1 @@', '+x'],
    ));

  it('are one where a loop edits one file', () => {
    const edits = (host: string) => ['x', 'y'].map((line) => fileDiff(host, '/f', '', `${line}\n`));
    const lines = body(planOf((host) => ({ steps: [], diffs: edits(host) })));
    assert.deepEqual(
      lines.filter((line) => !line.includes('@@')),
      ['    /f on a and b', '    +x', '    +y'],
    );
  });

  it('are cut to the new lines in which a host departs', () =>
    assert.deepEqual(
      diffs(
        () => '',
        (host) => `x\nname=${host}\ny\n`,
      ).slice(5),
      ['/f on b: as on a, but with', '+name=b'],
    ));

  it('are whole where a host loses other lines', () =>
    assert.deepEqual(
      diffs(
        (host) => `x\n${host}\ny\n`,
        () => 'x\ny\n',
      ).slice(5),
      ['/f on b', '@@ -1,3 +1,2 @@', 'x', '-b', 'y'],
    ));
});

describe("a plan's summary", () => {
  it('leads, with the gravest first and every interruption', () => {
    const steps = (host: string) => [
      withEffect('issue', 'certificate', 'a new one', host),
      interrupting('pods', 'do something new'),
      withEffect(interrupting('etcd', 'stop and start'), 'restart', 'etcd', host),
      withEffect('drop', 'removal', 'Secret x'),
      'remove, drain and restart are only words here',
    ];
    assert.deepEqual(shown(planOf((host) => ({ steps: steps(host) }))).slice(0, 6), [
      'Summary of 2 changes',
      '  Removes       Secret x',
      '  Restarts      etcd on a and b',
      '  Interrupts    do something new',
      '  Certificates  a new one on a and b',
      '',
    ]);
  });

  it('calls a plan harmless only if it is whole', () => {
    const says = (plan: Plan) =>
      [shown(plan).join(), planMarkdown(plan)].map((text) => text.includes('restart nothing'));
    assert.deepEqual(says(planOf(() => ({}))), [true, true]);
    assert.deepEqual(says(planOf(() => ({}), false)), [false, false]);
    assert.deepEqual(says(planOf(() => ({ tags: ['removes'] }))), [false, false]);
  });

  const RUNNING = {
    kube_version: '1.34.3',
    etcd_version: '3.6.14',
    containerd_version: '2.2.1',
    runc_version: '1.3.4',
  };
  const SET_UP = { etcd: true, kubelet: true, apiServer: true };
  const OLDER = { ...RUNNING, kube_version: '1.33.4' };
  for (const [title, survey, more, expected] of [
    ['nothing', { versions: RUNNING, installed: SET_UP }, { workloadVersions: { coredns_version: '1.12.1' } }, []],
    [
      'an upgrade',
      { versions: OLDER, installed: SET_UP },
      { workloadVersions: { coredns_version: '1.11.0' } },
      ['kube_version 1.33.4 to 1.34.3', 'coredns_version 1.11.0 to 1.12.1'],
    ],
    ['no guess while the API is down', { versions: RUNNING, installed: SET_UP }, {}, []],
    ['nothing outside --limit', { versions: OLDER, installed: SET_UP }, { isHeld: true, workloadVersions: {} }, []],
    [
      'all that a bare host gets',
      { versions: {}, installed: {} },
      {},
      Object.entries({ ...RUNNING, cni_version: '1.8.0', coredns_version: '1.12.1' }).map(
        (pair) => `${pair.join(' ')} (new)`,
      ),
    ],
  ] as const) {
    it(`has, of versions, ${title}`, async () => {
      const others = {
        cni_version: '1.8.0',
        coredns_version: '1.12.1',
        kube_network_plugin: 'bridge',
        enable_nodelocaldns: false,
      };
      const spec = await specFrom({ ...RUNNING, ...others });
      const cluster = { ...withHosts(spec, [{ ...spec.hosts[0]!, ...more, survey }]), ...more };
      const supplies = { artifact: () => ({ version: RUNNING.kube_version }) };
      assert.deepEqual(
        versionEffects(cluster as never, supplies as never, true).map(({ what }) => what),
        expected,
      );
    });
  }
});

describe('a plan as Markdown', () => {
  it("keeps a host's text in code", () => {
    const text = '``` @all </details>';
    const markdown = planMarkdown(planOf(() => ({ steps: [withEffect(text, 'removal', text)] })));
    assert.ok(markdown.includes(`  - \`\`\`\` ${text} \`\`\`\`\n`), markdown);
    assert.ok(markdown.includes(`\`\`\`\`diff\n- ${text}\n- ${text}\n\`\`\`\`\n`), markdown);
  });

  it('fits a comment, and says what it leaves out', () => {
    const long = 'é'.repeat(40).concat('\n').repeat(3000);
    const markdown = planMarkdown(planOf((host) => ({ steps: ['write'], diffs: [fileDiff(host, '/f', '', long)] })));
    assert.ok(Buffer.byteLength(markdown) < 65_536);
    assert.match(markdown, /\n```\n\nLeft out: 2\d{3} lines.*\n\n<\/details>\n$/);
  });
});
