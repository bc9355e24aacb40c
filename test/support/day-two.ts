import assert from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagedVersions } from '../../src/lab/artifacts/host-programs.js';
import type { Lab } from '../../src/lab/index.js';
import { inventoryText } from '../../src/lab/inventory-files.js';
import { assertHealthyEtcd } from './cluster.js';
import { EtcdWriter } from './etcd-writer.js';
import { mustSucceed } from './tsprov.js';

/** A lab whose inventory a test edits as an operator would. Hosts are given by their numbers. */
export class Operator {
  private members: string[];

  constructor(readonly lab: Lab) {
    this.members = lab.hosts.slice(0, 3).map(({ name }) => name);
  }

  command = (...words: string[]) => [...words, '-i', this.lab.inventory];

  apply = (...more: string[]) =>
    this.command('apply', ...(this.lab.kind === 'node' ? [] : ['--tags', 'etcd']), ...more);

  /** Lists these hosts alone, in this order. */
  list(groups: { etcd: number[]; controlPlane?: number[]; workers?: number[] }): void {
    const named = (numbers: number[]) => numbers.map((number) => `node${number}`);
    const { etcd, controlPlane = etcd.slice(0, 1), workers = [] } = groups;
    const hosts = named([...new Set([...etcd, ...controlPlane, ...workers])]).map((name) => this.lab.host(name));
    this.members = named(etcd);
    const roles = { etcd: this.members, controlPlane: named(controlPlane), workers: named(workers) };
    writeFileSync(this.lab.inventory, inventoryText(this.lab.dir, hosts, roles));
  }

  /** Writes one file of group_vars, which outranks the lab's own; without variables, removes it. */
  set(file: string, variables?: object): void {
    const path = join(this.lab.dir, `group_vars/all/test-${file}.json`);
    if (variables) writeFileSync(path, JSON.stringify(variables));
    else rmSync(path, { force: true });
  }

  wantNewestVersions(): void {
    this.set('versions', { kube_version: packagedVersions.kube, etcd_version: packagedVersions.etcd });
  }

  async assertSettled(): Promise<void> {
    await assertHealthyEtcd(this.lab, this.members.length, this.members[0]);
    const again = await mustSucceed(this.apply());
    assert.equal(again.changed, 0, again.progress);
  }

  /** Does the work while a client writes. Afterwards no write is lost, the members agree, and `apply` changes nothing. */
  async withoutLoss<T>(work: (writer: EtcdWriter) => Promise<T>, mustKeep?: () => readonly string[]): Promise<T> {
    const writer = new EtcdWriter(this.lab);
    let result: T;
    try {
      await writer.progressed();
      result = await work(writer);
      await writer.progressed();
    } finally {
      await writer.stop();
    }
    await this.assertSettled();
    await writer.assertKept(this.members[0]!, mustKeep?.());
    return result;
  }

  /** Restores the snapshot that an upgrade has saved, as the docs say. The old versions have to be set. */
  async undoUpgrade(): Promise<void> {
    const file = join(this.lab.dir, 'before.db');
    const earliest = 'base64 "$(ls /var/backups/etcd-2*/snapshot.db | head -n 1)"';
    writeFileSync(file, await this.lab.output(this.members[0]!, earliest), 'base64');
    await mustSucceed(this.command('etcd', 'restore', file, '--yes'));
  }

  /** Takes a snapshot under load, and lets `work` restore it. Every write from before it must be back. */
  async restoring(work: (file: string) => Promise<unknown>): Promise<void> {
    let saved: string[] = [];
    const file = join(this.lab.dir, 'a snapshot.db');
    await this.withoutLoss(
      async (writer) => {
        saved = [...writer.acknowledged];
        await mustSucceed(this.command('etcd', 'snapshot', file, '--yes'));
        await work(file);
      },
      () => saved,
    );
  }
}

/** A kubelet then reports every two seconds rather than ten, and each restart waits for a report. */
const QUICK_LEASES = { nodeLeaseDurationSeconds: 8 };

/** Elections take one second rather than five. */
export function useOperator(lab: () => Lab): () => Operator {
  let operator: Operator;
  before(() => {
    operator = new Operator(lab());
    operator.set('elections', { etcd_election_timeout: 1000, etcd_heartbeat_interval: 100 });
    operator.set('all-leases', { kubelet_config_extra_args: QUICK_LEASES });
  });
  return () => operator;
}

export const warned = (
  { findings }: { findings: readonly { code: string; severity: string; hosts: readonly string[] }[] },
  code: string,
) => findings.filter((found) => found.severity === 'warning' && found.code === code).flatMap(({ hosts }) => hosts);
