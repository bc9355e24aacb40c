// What `roll` knows of the hosts, which it takes out of service in turn for a job of the user's.
import { API_CHECKS, CHECKS } from '../view.js';

export const HOST_CHECKS = [...CHECKS, 'etcd'] as const;
export type HostCheck = (typeof HOST_CHECKS)[number];

export const STAGES = ['due', 'out', 'drained', 'worked', 'rebooting', 'rebooted', 'done'] as const;
export type Stage = (typeof STAGES)[number];

export interface RollGoal {
  /** There is a playbook to run, or packages to update. */
  readonly hasWork: boolean;
  readonly reboot: 'never' | 'if-needed' | 'always';
  /** How many workers each batch may have. The last goes for all that follow. */
  readonly batchSizes: readonly number[];
}

export interface RollHost {
  readonly name: string;
  /** Each by what runs there. */
  readonly isNode: boolean;
  readonly isControlPlane: boolean;
  readonly isVoter: boolean;
  /** The host holds it. One that the roll is not about is `done`. */
  readonly stage: Stage;
  readonly problems: Readonly<Partial<Record<HostCheck, string>>>;
  /** They have lasted, and so are no hiccup. */
  readonly isLasting: boolean;
  /** The checks that it failed before its turn, and need not pass after it. */
  readonly excused: readonly HostCheck[];
  /** An `apply` has restarted something there, and has not seen it serve. */
  readonly isUnverified?: boolean;
  readonly isLeader?: boolean;
  readonly wantsReboot?: boolean;
  /** By this run: another may have let it take pods again. */
  readonly isDrained?: boolean;
  readonly hasHandedOver?: boolean;
  /** Whether it has picked up a new Service since an API server last went. Undefined until probed. */
  readonly followsApi?: boolean | undefined;
}

export interface RollView {
  readonly hosts: readonly RollHost[];
  readonly hasApi: boolean;
  /** By etcd's own list, which may have more than the inventory. */
  readonly voters: number;
  /** How many batches of workers that served have come back in this run. */
  readonly batches: number;
}

export type RollStep = { readonly hosts: readonly string[] } & (
  | { readonly kind: 'take-out' | 'drain' | 'work' | 'reboot' | 'release' | 'done' }
  | { readonly kind: 'hand-over'; readonly successor: string }
  | { readonly kind: 'probe'; readonly when: 'before' | 'after' }
  | { readonly kind: 'wait'; readonly until: 'back' | 'settled' | 'api' }
  /** `down` are the hosts whose failure leaves nothing to spare. */
  | { readonly kind: 'refuse'; readonly service: 'etcd' | 'control-plane'; readonly down: readonly string[] }
);

export function isBegun({ stage }: Pick<RollHost, 'stage'>): boolean {
  return stage !== 'due' && stage !== 'done';
}

export function failedChecks({ problems }: RollHost): HostCheck[] {
  return HOST_CHECKS.filter((check) => problems[check] !== undefined);
}

/** What keeps a host from counting as back. Without an API server, a node's checks cannot pass. */
export function lacking({ hasApi }: RollView, host: RollHost): HostCheck[] {
  const failed = new Set([...failedChecks(host), ...(host.isNode && !hasApi ? API_CHECKS : [])]);
  return [...failed].filter((check) => !host.excused.includes(check));
}

function afterOnHost(host: RollHost, step: RollStep): RollHost {
  switch (step.kind) {
    case 'take-out': {
      const isDeaf = host.isNode && host.followsApi !== true;
      const excused = new Set([...failedChecks(host), ...(isDeaf ? ['routes' as const] : [])]);
      return { ...host, stage: 'out', excused: [...excused] };
    }
    case 'drain':
      return { ...host, stage: host.stage === 'out' ? 'drained' : host.stage, isDrained: true };
    case 'hand-over':
      return { ...host, hasHandedOver: true };
    case 'work':
      return { ...host, stage: 'worked', hasHandedOver: false };
    case 'reboot':
      return { ...host, stage: 'rebooted' };
    case 'release':
      return { ...host, stage: 'done', isUnverified: false };
    case 'probe':
      return { ...host, followsApi: true };
    case 'wait':
    case 'refuse':
    case 'done':
      return host;
  }
}

/** Notes what the step has done. How the hosts are afterwards is for the next look to say. */
export function afterStep(view: RollView, step: RollStep): RollView {
  const taken = view.hosts.filter(({ name }) => step.hosts.includes(name));
  const mayRestart = step.kind === 'work' || step.kind === 'reboot';
  const cutsAllWatches = taken.some(({ isControlPlane }) => isControlPlane);
  const hosts = view.hosts.map((host) => {
    const after = taken.includes(host) ? afterOnHost(host, step) : host;
    const isCut = mayRestart && (cutsAllWatches || taken.includes(host));
    return isCut ? { ...after, followsApi: after.followsApi && undefined } : after;
  });
  const isCanary = step.kind === 'release' && taken.some(({ isNode, excused }) => isNode && !excused.includes('lease'));
  return { ...view, hosts, batches: view.batches + Number(isCanary) };
}
