// The calls that save, mend or remove what a running cluster has.
import { InputError } from '../core/errors.js';
import { renewCertificates as renewOperation } from '../operations/certs/renew.js';
import { restoreEtcd } from '../operations/etcd/restore.js';
import { snapshotEtcd } from '../operations/etcd/snapshot.js';
import { removeNodes } from '../operations/remove-node.js';
import { reset as resetOperation } from '../operations/reset.js';
import { roll as rollOperation } from '../operations/roll.js';
import type { OptionTypes } from './call.js';
import { clusterCall, CONSENT_OPTIONS } from './cluster-call.js';
import { required } from './run-options.js';
import type { ChangeResult, RemoveNodeOptions, RenewOptions, ResetOptions, RestoreOptions } from './types.js';
import type { Result, RollOptions, RollResult, SnapshotOptions, SnapshotResult } from './types.js';

const INSTALLING_OPTIONS: OptionTypes<RenewOptions> = { ...CONSENT_OPTIONS, bundle: ['string'] };
const ROLL_OPTIONS: OptionTypes<RollOptions> = {
  ...CONSENT_OPTIONS,
  playbook: ['string'],
  updatePackages: ['boolean'],
  reboot: ['boolean', 'string'],
  limit: ['string'],
};
const UNCHANGED: Omit<ChangeResult, keyof Result> = { changed: 0, aftermath: null };

/** Saves etcd's data in a verified file on this machine. To replace a file, it needs `confirm`. */
export function snapshot(options: SnapshotOptions): Promise<SnapshotResult> {
  const nothing: Omit<SnapshotResult, keyof Result> = { snapshot: null };
  return clusterCall(options, { ...CONSENT_OPTIONS, file: ['string'] }, nothing, ({ file }, { run }) =>
    snapshotEtcd({ ...run, file: required('file', file)[0]! }),
  );
}

/** Rebuilds every member of etcd from a snapshot. It needs `confirm`. */
export function restore(options: RestoreOptions): Promise<ChangeResult> {
  return clusterCall(options, { ...INSTALLING_OPTIONS, file: ['string'] }, UNCHANGED, ({ file }, { run }) =>
    restoreEtcd({ ...run, file: required('file', file)[0]! }),
  );
}

/** Drains hosts, takes them out of Kubernetes and etcd, and cleans them. It needs `confirm`. */
export function removeNode(options: RemoveNodeOptions): Promise<ChangeResult> {
  return clusterCall(options, { ...INSTALLING_OPTIONS, names: ['string', 'array'] }, UNCHANGED, ({ names }, { run }) =>
    removeNodes({ ...run, names: required('names', names) }),
  );
}

/** Takes the hosts out of service in turn. Where that interrupts the API or etcd, it needs `confirm`. */
export function roll(options: RollOptions): Promise<RollResult> {
  const nothing: Omit<RollResult, keyof Result> = { ...UNCHANGED, rolled: [] };
  return clusterCall(options, ROLL_OPTIONS, nothing, ({ playbook, updatePackages, reboot }, { run }) => {
    if (typeof reboot === 'string' && reboot !== 'if-needed')
      throw new InputError(`the option reboot is ${JSON.stringify(reboot)}`, {
        fix: "Give true, false or 'if-needed'.",
      });
    return rollOperation({ ...run, playbook, updatePackages, reboot });
  });
}

/** Issues every certificate anew under the same CAs, and restarts what uses them. */
export function renewCertificates(options: RenewOptions): Promise<ChangeResult> {
  return clusterCall(options, INSTALLING_OPTIONS, UNCHANGED, (_, { run }) => renewOperation(run));
}

/** Removes the cluster, with all its data, from every host of the inventory. It needs `confirm`. */
export function reset(options: ResetOptions): Promise<ChangeResult> {
  return clusterCall(options, CONSENT_OPTIONS, UNCHANGED, (_, { run }) => resetOperation(run));
}
