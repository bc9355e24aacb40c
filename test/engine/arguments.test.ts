import assert from 'node:assert/strict';
import { bindArguments } from '../../src/engine/arguments.js';
import { defineModule } from '../../src/engine/module.js';
import { toDict, type PlainRecord } from '../../src/values/plain.js';

const module = defineModule({
  name: 'sample',
  summary: '',
  freeForm: 'name',
  arguments: {
    name: { type: 'str', required: true, aliases: ['pkg'] },
    count: { type: 'int' },
    force: { type: 'bool', default: false },
    upgrade: { type: 'str', choices: ['yes', 'no', 'dist'] },
    kinds: { type: 'str[]', choices: ['a', 'b'] },
    headers: { type: 'dict' },
  },
  mutuallyExclusive: [['count', 'kinds']],
  requiredIf: [['force', true, ['count']]],
  inspect: async () => ({}),
});

const bind = (given: PlainRecord) => bindArguments(module, toDict({ name: 'n', ...given })).args;

describe('bindArguments', () => {
  const accepted: [PlainRecord, string, unknown][] = [
    [{ name: undefined, _raw_params: 'free' }, 'name', 'free'],
    [{ pkg: 1.5 }, 'name', '1.5'],
    [{ count: '12' }, 'count', 12],
    [{ count: null }, 'count', undefined],
    [{}, 'force', false],
    [{ force: 'On', count: 0 }, 'force', true],
    [{ upgrade: true }, 'upgrade', 'yes'],
    [{ kinds: 'a,b' }, 'kinds', ['a', 'b']],
    [{ headers: 'a=1, b="x y"' }, 'headers', toDict({ a: '1', b: 'x y' })],
    [{ headers: "{'a': 1}" }, 'headers', toDict({ a: 1 })],
  ];
  for (const [given, name, expected] of accepted) {
    it(`reads ${name} from ${JSON.stringify(given)}`, () => assert.deepEqual(bind(given)[name], expected));
  }

  const refused: [PlainRecord, RegExp][] = [
    [{ name: undefined }, /^missing required arguments: name$/],
    [{ forse: true }, /^Unsupported parameters for \(sample\) module: forse\..* Did you mean 'force'\?$/],
    [{ constructor: 1 }, /^Unsupported parameters/],
    [{ count: 1.5 }, /^argument 'count' .* unable to convert to int/],
    [{ force: 'maybe' }, /'maybe' is not a valid boolean/],
    [{ upgrade: 'full' }, /^value of upgrade must be one of: yes, no, dist, got: full$/],
    [{ kinds: ['a', 'c'] }, /Got no match for: c$/],
    [{ count: 1, kinds: 'a' }, /^parameters are mutually exclusive: count\|kinds$/],
    [{ force: true }, /^force is True but all of the following are missing: count$/],
  ];
  for (const [given, message] of refused) {
    it(`refuses ${JSON.stringify(given)}`, () => assert.throws(() => bind(given), { message }));
  }
});
