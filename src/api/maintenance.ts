// The calls that save, mend or remove what a running cluster has.
import { renewCertificates as renewOperation } from '../operations/certs/renew.js';
import { restoreEtcd } from '../operations/etcd/restore.js';
import { snapshotEtcd } from '../operations/etcd/snapshot.js';
import { removeNodes } from '../operations/remove-node.js';
import { reset as resetOperation } from '../operations/reset.js';
import type { OptionTypes } from './call.js';
import { clusterCall, CONSENT_OPTIONS } from './cluster-call.js';
import { required } from './run-options.js';
import type { ChangeResult, RemoveNodeOptions, RenewOptions, ResetOptions, RestoreOptions } from './types.js';
import type { Result, SnapshotOptions, SnapshotResult } from './types.js';

const INSTALLING_OPTIONS: OptionTypes<RenewOptions> = { ...CONSENT_OPTIONS, bundle: ['string'] };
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

/** Issues every certificate anew under the same CAs, and restarts what uses them. */
export function renewCertificates(options: RenewOptions): Promise<ChangeResult> {
  return clusterCall(options, INSTALLING_OPTIONS, UNCHANGED, (_, { run }) => renewOperation(run));
}

/** Removes the cluster, with all its data, from every host of the inventory. It needs `confirm`. */
export function reset(options: ResetOptions): Promise<ChangeResult> {
  return clusterCall(options, CONSENT_OPTIONS, UNCHANGED, (_, { run }) => resetOperation(run));
}
