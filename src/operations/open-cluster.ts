import { loadAnsibleConfig, type AnsibleConfig } from '../core/ansible-config.js';
import { FindingsError } from '../core/errors.js';
import { hasErrors, type Finding } from '../core/findings.js';
import { runChecks, waive, withoutRepeats } from '../cluster/checks/check.js';
import { inventoryChecks, type InventorySubject } from '../cluster/checks/inventory.js';
import type { LiveCheck } from '../cluster/checks/live.js';
import type { Cluster } from '../cluster/hosts/cluster.js';
import type { Progress } from '../cluster/hosts/wait.js';
import { ArtifactStore } from '../cluster/supply/artifacts/store.js';
import { Bundle } from '../cluster/supply/bundle/bundle.js';
import { Supplies } from '../cluster/supply/supplies.js';
import type { EventSink } from '../engine/events.js';
import type { Run } from '../engine/run.js';
import { failureFindings } from './failure-findings.js';
import { openRun, type RunOptions } from './open-run.js';
import { readSpec } from './read-spec.js';

/** What every cluster command gives. This is also its JSON form. */
export interface Outcome {
  readonly ok: boolean;
  readonly findings: readonly Finding[];
}

/** A check of the program that calls tsprov. */
export type OwnCheck = (open: OpenCluster) => LiveCheck;

export interface ClusterOptions extends RunOptions {
  readonly checks?: readonly OwnCheck[] | undefined;
}

/** An inventory that has been read and checked. No host has been logged in to yet. */
export interface OpenCluster extends InventorySubject, Progress {
  readonly run: Run;
  /** For the user's own playbooks. `run` has another, for the bundled roles. */
  readonly userConfig: AnsibleConfig;
  readonly emit: EventSink;
  readonly checks: readonly OwnCheck[];
  /** Errors in the inventory that the command has asked to judge for itself. */
  readonly deferred: readonly Finding[];
  readonly confirm: RunOptions['confirm'];
  readonly onLabel?: RunOptions['onLabel'];
  /** Told of the hosts once they are known to be one cluster. */
  readonly onProven?: (cluster: Cluster) => void;
  /** Keeps findings for the outcome, and throws if an error among them is not waived. */
  require(findings: readonly Finding[]): void;
}

/**
 * Runs one cluster command. Whatever goes wrong with the inventory or the hosts ends up in the outcome's findings;
 * `work` fills in `details` as it goes, so that they are reported after a failure too.
 */
export async function withCluster<Details extends object>(
  options: ClusterOptions & { readonly isOffline?: boolean },
  details: Details,
  work: (open: OpenCluster, details: Details) => Promise<void>,
  deferredCodes: readonly string[] = [],
): Promise<Outcome & Details> {
  const { emit = () => {}, signal = new AbortController().signal } = options;
  const found: Finding[] = [];
  let run: Run | undefined;
  try {
    const userConfig = options.config ?? loadAnsibleConfig({ cwd: process.cwd(), env: process.env });
    const opened = await openRun({ ...options, config: forBundledRoles(userConfig) });
    run = opened.run;
    const { spec, findings, variablesOf } = await readSpec(opened, !options.isOffline);
    const { confirm, onLabel, secrets, checks = [] } = options;
    const safe = (text: string): string => secrets?.removeFrom(text) ?? text;
    onLabel?.({ name: safe(spec.settings.cluster_name), hosts: spec.hosts.map(({ name }) => safe(name)) });
    const require = (more: readonly Finding[]): void => {
      const kept = waive(more, spec.settings.tsprov_waive);
      if (hasErrors(kept)) throw new FindingsError(kept);
      found.push(...kept);
    };
    const subject: InventorySubject = { spec, inventory: opened.inventory, variablesOf };
    const all = [
      ...findings,
      ...(await runChecks(inventoryChecks, subject)).filter((later) => isNews(later, findings)),
    ];
    const deferred = all.filter(({ code }) => deferredCodes.includes(code));
    require(all.filter((each) => !deferred.includes(each)));
    await work({ ...subject, run, userConfig, emit, signal, confirm, onLabel, deferred, require, checks }, details);
  } catch (error) {
    found.push(...failureFindings(error, signal));
  } finally {
    await run?.close();
  }
  return { ok: !hasErrors(found), findings: withoutRepeats(found), ...details };
}

/** It remembers what each host lacks, so each run of the playbook needs its own. */
export function suppliesFor({ emit, signal, variablesOf, spec }: OpenCluster): Supplies {
  const bundle = spec.settings.tsprov_bundle === undefined ? undefined : new Bundle(spec.settings.tsprov_bundle);
  return new Supplies(new ArtifactStore({ emit, signal, source: bundle }), variablesOf, bundle);
}

/** An ansible.cfg that was written for other playbooks says how to log in, but not how the bundled roles run. */
function forBundledRoles(config: AnsibleConfig): AnsibleConfig {
  const roles = { strategy: 'linear', library: [], runTags: [], skipTags: [], taskTimeout: 0, noLog: false };
  return { ...config, ...roles, forks: undefined, factCaching: 'memory' };
}

/** A wrong line is reported once, although a check may trip over it again. */
function isNews(later: Finding, earlier: readonly Finding[]): boolean {
  return !earlier.some(({ code, source }) => code === later.code && source === later.source);
}
