import assert from 'node:assert/strict';
import { play } from './support.js';

describe('hostvars', () => {
  it('follows every change to a host that has been looked at before', async () => {
    const look = (name: string) => `{name: ${name}, debug: {msg: "{{ hostvars.h2.v | default('unset') }}"}}`;
    const playbook = `
- hosts: h1
  tasks:
    - ${look('at first')}
    - add_host: {name: h2, groups: g}
    - ${look('in a group')}
    - add_host: {name: h2, v: added}
    - ${look('added')}
    - {set_fact: {v: set}, delegate_to: h2, delegate_facts: true}
    - ${look('set')}`;
    const { messageOf } = await play(playbook, { files: { 'group_vars/g.yml': 'v: of the group' } });
    assert.deepEqual(['at first', 'in a group', 'added', 'set'].map(messageOf), [
      'unset',
      'of the group',
      'added',
      'set',
    ]);
  });
});
