import assert from 'node:assert/strict';
import { subjectNamed } from '../../src/cluster/spec/subjects.js';

describe('the subject of a name', () => {
  for (const [name, subject] of [
    ['etcd.service', 'etcd'],
    ['etcd-snapshot.timer', 'other'],
    ['cilium', 'pod-network'],
    ['calico-node', 'pod-network'],
    ['front-proxy', 'kubernetes'],
    ['constructor', 'other'],
  ])
    it(`${name} is ${subject}`, () => assert.equal(subjectNamed(name), subject));
});
