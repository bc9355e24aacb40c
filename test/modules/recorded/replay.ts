import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { casesOf, HERE, observe, SUITES } from './cases.js';

/** One test for each recorded case. `local` has the case's `folder`, and `run`s a module on it. */
export function replayRecordedCases(local, { busybox = false } = {}) {
  for (const suite of SUITES.filter((name) => !(busybox && name === 'git'))) {
    const recorded = JSON.parse(readFileSync(join(HERE, 'expected', `${suite}.json`), 'utf8'));
    for (const { name, module, check, repeats, unlike, gnuOnly, prepare } of casesOf(suite)) {
      if (busybox && gnuOnly) continue;
      it(`${module}: ${name}`, async () => {
        const args = prepare(local.folder);
        const result = await local.run(module, args, { checkMode: check });
        const [actual, expected] = [observe(local.folder, module, result), structuredClone(recorded[name])];
        for (const key of unlike) for (const side of [actual, expected]) delete side.result[key];
        assert.deepEqual(actual, expected);
        if (!check && !repeats && !result.failed) assert.equal((await local.run(module, args)).changed, false);
      });
    }
  }
}
