import assert from 'node:assert/strict';
import { selectTests } from '../../scripts/test-selection.js';

describe('the selection of test suites', () => {
  const unit = ['test/lab/a.test.ts', 'test/values/integration/b.test.ts'];
  const mainJob = 'test/integration/main-job.test.ts';
  const longer = ['a', 'b', 'deep/c', 'd'].map((name) => `test/integration/${name}.test.ts`);
  const slow = 'test/integration/e.slow.test.ts';
  const files = [...unit, ...longer, slow, mainJob, 'test/vm/a.test.ts', 'test/kubespray/a.test.ts'];
  const startsNodes = (file: string) => /[ab].test/.test(file);
  const sampled = (seed: string) => selectTests(files, 'default', { seed, size: 2, startsNodes });

  it('always has the unit tests and the main job, and the same sample for the same seed', () => {
    assert.deepEqual(sampled('7').slice(0, 2), [unit, [mainJob]]);
    assert.equal(sampled('7').length, 4);
    assert.deepEqual(sampled('7'), sampled('7'));
  });

  it('runs the host like Ubuntu without a draw', () => {
    const suite = 'test/integration/like-ubuntu.test.ts';
    assert.deepEqual(selectTests([...unit, ...longer, suite], 'default', { seed: '', size: 0, startsNodes }), [
      unit,
      [suite],
    ]);
  });

  it('reaches every longer suite as the seed varies, but no slow one', () => {
    const drawn = Array.from({ length: 20 }, (_, seed) => sampled(String(seed)).slice(2)).flat(2);
    assert.deepEqual(new Set(drawn), new Set(longer));
  });

  it('draws at most one suite that starts nodes', () => {
    const draws = Array.from({ length: 50 }, (_, seed) => sampled(String(seed)).slice(2).flat());
    assert.deepEqual(
      new Set(draws.map((drawn) => `${drawn.filter(startsNodes).length} of ${drawn.length}`)),
      new Set(['0 of 2', '1 of 2']),
    );
  });

  it('keeps the guests and kubespray apart from everything else', () => {
    const sample = { seed: '', size: 0, startsNodes };
    assert.deepEqual(selectTests(files, 'all', sample).flat(), [...unit, mainJob, ...longer, slow]);
    assert.deepEqual(selectTests(files, 'vm', sample), [['test/vm/a.test.ts']]);
    assert.deepEqual(selectTests(files, 'kubespray', sample), [['test/kubespray/a.test.ts']]);
  });
});
