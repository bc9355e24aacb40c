import assert from 'node:assert/strict';
import { covers, type Budget } from '../../../src/cluster/kube-api/budgets.js';

describe('whether a disruption budget covers a pod', () => {
  const pod = {
    metadata: { name: 'p', namespace: 'a', labels: { app: 'web' } },
    spec: {},
    status: { phase: 'Running' },
  };
  const expression = (key: string, operator: string, ...values: string[]) => ({
    matchExpressions: [{ key, operator, values }],
  });
  const cases: [selector: object | undefined, expected: boolean, namespace?: string][] = [
    [undefined, false],
    [{}, true],
    [{}, false, 'b'],
    [{ matchLabels: { app: 'web' } }, true],
    [{ matchLabels: { app: 'web', tier: 'front' } }, false],
    [expression('app', 'In', 'db', 'web'), true],
    [expression('app', 'NotIn', 'web'), false],
    [expression('tier', 'NotIn', 'web'), true],
    [expression('constructor', 'Exists'), false],
    [expression('app', 'DoesNotExist'), false],
  ];
  for (const [selector, expected, namespace = 'a'] of cases) {
    const budget = { metadata: { name: 'b', namespace }, spec: { selector } } as Budget;
    it(`${JSON.stringify(selector)} in ${namespace}`, () => assert.equal(covers(budget, pod), expected));
  }
});
