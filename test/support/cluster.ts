import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { $ } from 'zx/core';
import type { Lab } from '../../src/lab/index.js';
import type { LabHosts } from './lab-hosts.js';

/** kubectl on this machine, with the kubeconfig that `apply` left. */
export async function kubectl(lab: Lab, ...args: string[]): Promise<string> {
  const cache = `${lab.dir}/kubectl-cache`;
  const result = await $({
    quiet: true,
    input: '',
  })`${lab.kubectl} --kubeconfig ${lab.kubeconfig} --cache-dir ${cache} ${args}`;
  return result.stdout.trim();
}

/** Repeats a step until it stops throwing. Give its `assert.ok` a message: under tsx, Node may take minutes to make one. */
export async function eventually<T>(step: () => Promise<T>, seconds = 180): Promise<T> {
  for (const deadline = Date.now() + seconds * 1000; ; await sleep(500)) {
    try {
      return await step();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

export const etcdctl = (lab: Lab, host: string, args: string) => lab.output(host, `/usr/local/bin/etcdctl.sh ${args}`);

/** By etcd's own tool: so many healthy voters, in one cluster under one leader. */
export async function assertHealthyEtcd(lab: Lab, members: number, host = 'node1'): Promise<void> {
  const health: { health: boolean }[] = JSON.parse(await etcdctl(lab, host, 'endpoint health --cluster -w json'));
  assert.deepEqual(
    health.map((endpoint) => endpoint.health),
    Array(members).fill(true),
  );
  const status = await etcdctl(lab, host, 'endpoint status --cluster -w json');
  for (const field of [/"cluster_id":\d+/g, /"leader":\d+/g])
    assert.equal(new Set(status.match(field)).size, 1, status);
}

export const onEveryHost = (lab: LabHosts, script: string) =>
  Promise.all(lab.hosts.map(({ name }) => lab.output(name, script)));
