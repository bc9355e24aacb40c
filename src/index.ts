// The public API. Whatever is exported here keeps working in every later release: see docs/api.md.
export { grantAccess, kubeconfig, listAccess, revokeAccess } from './api/access.js';
export { apply, doctor, plan, status, validate } from './api/cluster.js';
export { removeNode, renewCertificates, reset, restore, roll, snapshot } from './api/maintenance.js';
export { TsprovError } from './api/error.js';
export { defineModule } from './api/define-module.js';
export { lab } from './api/lab.js';
export { runPlaybook } from './api/playbook.js';

export type { Finding } from './core/public-events.js';
export type { FileDiff, TaskInfo, TsprovEvent } from './core/public-events.js';
export type { Check, CheckedHost, CommandResult, Filter, Host, HostReader } from './api/extension-types.js';
export type { Inspection, Json, Module, Problem } from './api/extension-types.js';
export type { Lab, LabOptions } from './api/lab-types.js';
export type { ApplyOptions, ApplyResult, Change, ClusterOptions, InventoryObject, PlanResult } from './api/types.js';
export type { PlanOptions, PlaybookOptions, PlaybookResult, Result, Variables } from './api/types.js';
export type { ChangeResult, RemoveNodeOptions, RenewOptions, ResetOptions, RestoreOptions } from './api/types.js';
export type { CommonOptions, SnapshotOptions, SnapshotResult, StatusResult, ValidateResult } from './api/types.js';
export type { AccessResult, GrantAccessOptions, KubeconfigOptions, KubeconfigResult } from './api/types.js';
export type { RevokeAccessOptions, RollOptions, RollResult } from './api/types.js';
export type { AccessGrant, Effect } from './core/public-results.js';
