import assert from 'node:assert/strict';
import fc from 'fast-check';
import { environmentFile } from '../../src/cluster/hosts/write.js';
import { Forecast } from '../../src/cluster/hosts/forecast.js';
import { ChangeLog, changeOf } from '../../src/operations/plan/change-log.js';
import { toDict } from '../../src/values/plain.js';
import { plannedDiffs } from '../../src/operations/plan/diffs.js';
import { redact } from '../../src/operations/redact.js';
import { Secrets } from '../../src/operations/secrets.js';
import { lastingLines } from '../../src/report/cluster/event-lines.js';
import { render, templarFor } from '../template/support.js';

const through = (filters) => (text) => render(`x{{ s | ${filters} }}`, templarFor('{}', { fromHost: { s: text } }));

const WRITERS = {
  'an environment file': (text) => environmentFile([['A', text]]),
  "a unit's line": (text) => JSON.stringify(text.replace(/[%$]/g, '$&$&')),
  ...Object.fromEntries(
    ['indent(4)', 'to_json', 'tojson', 'to_yaml(width=20)', 'to_nice_yaml', 'quote', 'regex_escape', 'e', 'pprint'].map(
      (filter) => [filter, through(filter)],
    ),
  ),
};

describe('a known secret', () => {
  // No writer adds these letters, so one that is left is a part of the secret.
  const pieces = fc.constantFrom(
    'Q',
    'Z',
    'n',
    'é',
    '😀',
    '$',
    '%',
    '\\',
    '"',
    "'",
    '`',
    ' ',
    '\n',
    '\t',
    '&',
    '<',
    ': ',
  );
  const secret = fc.array(pieces, { minLength: 2, maxLength: 12 }).map((middle) => `Q${middle.join('')}Z`);

  for (const [name, write] of Object.entries(WRITERS)) {
    it(`is removed after ${name}, also inside JSON or a shell's quotes`, () => {
      const outer = fc.constantFrom((text) => text, JSON.stringify, WRITERS.quote, WRITERS['indent(4)']);
      const property = fc.property(secret, outer, (known, wrap) => {
        assert.doesNotMatch(redact(wrap(write(known)), [known]), /[QZ]/);
      });
      fc.assert(property, { seed: 19, numRuns: 200 });
    });
  }

  const cases = [
    ['pa$$word', 'A="pa\\$\\$word"', 'A="[removed]"'],
    ['one\ntwo', 'a: |\n    one\n    two\nb: 1', 'a: |\n    [removed]\nb: 1'],
    ['first line\nsecond line', '# first line\n# second line', '# [removed]\n# [removed]'],
    ['a b/c$d', 'q=a%20b/c%24d YSBiL2MkZA==', 'q=[removed] [removed]'],
    ['0123456789'.repeat(9), `is '${'0123456789'.repeat(6)}, which`, "is '[removed], which"],
    ['admin', 'a bad mind', 'a bad mind'],
    ["a'b'", 'about', 'about'],
  ];
  for (const [known, text, expected] of cases)
    it(`turns ${JSON.stringify(text)} into ${JSON.stringify(expected)}`, () =>
      assert.equal(redact(text, [known]), expected));

  it('is found alike among many others', () => {
    const others = Array.from({ length: 200 }, (_, index) => `other-${index}`);
    for (const [known, text, expected] of cases) assert.equal(redact(text, [...others, known]), expected);
  });

  it('takes the text that it replaces out of a diff', () => {
    const diff = {
      before: 'A=former\nB=1\n',
      after: environmentFile([
        ['A', 'new$one'],
        ['B', '2'],
      ]),
    };
    assert.equal(
      plannedDiffs([diff], ['new$one'])[0].patch,
      '@@ -1,2 +1,2 @@\n-A=[removed]\n-B=1\n+A="[removed]"\n+B=2',
    );
  });

  it("is in no line of the progress, and in none of a plan's steps", () => {
    const secrets = new Secrets();
    secrets.noteDecrypted(Buffer.from('hun$ter'));
    const task = { id: 1, name: 'Set hun$ter', play: 'p', action: 'tsprov.cluster.etcd', tags: [] };
    const sentence = 'set "hun\\$ter"';
    const result = toDict({ steps: [sentence], step_records: JSON.stringify([{ sentence }]) });
    const changed = { type: 'task-result', task, host: 'a', status: 'changed', result, diffs: [] };
    const events = [changed, { ...changed, status: 'failed' }, { type: 'warning', message: 'saw hun$ter' }];
    assert.deepEqual(
      events.flatMap((event) => lastingLines(secrets.removeFromEvent(event), (_, text) => text)),
      ['changed set "[removed]"', 'failed  Set [removed]', 'warning saw [removed]'],
    );
    const log = new ChangeLog(new Forecast());
    log.record(changed);
    assert.deepEqual(log.entries(secrets.known(), []).map(changeOf), [
      { task: 'Set [removed]', host: changed.host, steps: ['set "[removed]"'], interruptions: [], diffs: [] },
    ]);
  });
});
