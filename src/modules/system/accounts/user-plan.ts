import { posix } from 'node:path';
import { ModuleFailure } from '../../../engine/module.js';
import { sh, type Command } from '../../../transport/command.js';
import { flag } from '../../support/system-tools.js';
import { loginDefaults, ownership, type Account, type Group, type Shadow } from './database.js';
import type { UserArguments } from './user-arguments.js';

export interface ObservedUser {
  readonly account: Account | undefined;
  readonly shadow: Shadow;
  readonly groups: readonly Group[];
  /** Whether the wanted home exists, or else the account's own. */
  readonly hasHome: boolean;
}

export interface UserPlan {
  readonly steps: readonly Command[];
  /** The password hash, which must stay off the command line. */
  readonly stdin: string;
}

const SECONDS_A_DAY = 86_400;

export function wantedGroups({ groups }: UserArguments): string[] | undefined {
  return groups?.flatMap((entry) => entry.split(',').map((name) => name.trim())).filter(Boolean);
}

function findGroup({ groups }: ObservedUser, nameOrId: string): Group {
  const group = groups.find(({ name }) => name === nameOrId) ?? groups.find(({ gid }) => String(gid) === nameOrId);
  if (!group) throw new ModuleFailure(`Group ${nameOrId} does not exist`);
  return group;
}

function ifDifferent<T>(wanted: T | undefined, current: T | undefined): T | undefined {
  return wanted === current ? undefined : wanted;
}

/** The groups that the account is to be in, to join and to leave. */
function membership(args: UserArguments, observed: ObservedUser): Record<'wanted' | 'joined' | 'left', string[]> {
  const current = observed.groups.filter(({ members }) => members.includes(args.name)).map(({ name }) => name);
  const wanted = wantedGroups(args)?.map((name) => findGroup(observed, name).name) ?? current;
  const joined = wanted.filter((name) => !current.includes(name));
  return { wanted, joined, left: args.append ? [] : current.filter((name) => !wanted.includes(name)) };
}

/** The day on which the account is to expire, or -1 for never; undefined if that is so already. */
function newExpiryDay({ expires }: UserArguments, { account, shadow }: ObservedUser): number | undefined {
  if (expires === undefined) return undefined;
  const day = expires < 0 ? -1 : Math.floor(expires / SECONDS_A_DAY);
  return account && shadow.isMissing ? day : ifDifferent(day, Math.max(-1, Number(shadow.expiryDay || -1)));
}

function newInactiveDays(args: UserArguments, { shadow }: ObservedUser): number | undefined {
  return ifDifferent(args.password_expire_account_disable, Number(shadow.inactiveDays || -1));
}

/** What useradd and usermod take as options, and libuser leaves to programs of their own. */
function shadowOptions(args: UserArguments, observed: ObservedUser): string[] {
  const { wanted, joined, left } = membership(args, observed);
  const groups = [...flag('-a', args.append && observed.account !== undefined), '-G', wanted.join(',')];
  const day = newExpiryDay(args, observed);
  const date = day === undefined || day < 0 ? '' : new Date(day * SECONDS_A_DAY * 1000).toISOString().slice(0, 10);
  return [
    ...(joined.length + left.length > 0 ? groups : []),
    ...flag('-f', newInactiveDays(args, observed)),
    ...(day === undefined ? [] : ['-e', date]),
  ];
}

function libuserSteps(args: UserArguments, observed: ObservedUser): Command[] {
  const { joined, left } = membership(args, observed);
  const expiry = [...flag('-E', newExpiryDay(args, observed)), ...flag('-I', newInactiveDays(args, observed))];
  return [
    ...joined.map((group) => sh`lgroupmod -M ${args.name} -- ${group}`),
    ...left.map((group) => sh`lgroupmod -m ${args.name} -- ${group}`),
    ...(expiry.length > 0 ? [sh`lchage ${expiry} -- ${args.name}`] : []),
  ];
}

/** The options that adding and changing share, for what differs. */
function accountOptions(args: UserArguments, observed: ObservedUser): string[] {
  const { account } = observed;
  const uid = ifDifferent(args.uid, account?.uid);
  return [
    ...flag('-u', uid),
    ...flag('-o', uid !== undefined && args.non_unique),
    ...flag(
      '-g',
      args.group === undefined ? undefined : ifDifferent(findGroup(observed, args.group).gid, account?.gid),
    ),
    ...flag('-c', ifDifferent(args.comment, account?.comment)),
    ...flag('-d', ifDifferent(args.home, account?.home)),
    ...flag('-s', ifDifferent(args.shell, account?.shell)),
    ...(args.local ? [] : shadowOptions(args, observed)),
  ];
}

function createSteps(args: UserArguments, observed: ObservedUser): Command[] {
  const hasOwnGroup = args.group === undefined && observed.groups.some(({ name }) => name === args.name);
  const homeOptions = [
    ...flag('-m', !args.local),
    ...flag('-k', args.skeleton),
    ...loginDefaults({ UMASK: args.umask }),
  ];
  const options = [
    ...accountOptions(args, observed),
    ...flag(args.local ? '-n' : '-N', hasOwnGroup),
    ...flag('-Z', args.seuser),
    ...flag('-r', args.system),
    ...(args.create_home ? homeOptions : ['-M']),
    ...loginDefaults({ UID_MIN: args.uid_min, UID_MAX: args.uid_max }),
  ];
  const parent = args.create_home && args.home !== undefined ? [sh`mkdir -p -- ${posix.dirname(args.home)}`] : [];
  // luseradd makes no home for a system account.
  const ownHome = sh`"$(awk -F: -v name=${args.name} '$1 == name { print $6 }' /etc/passwd)"`;
  const home = args.local && args.system && args.create_home ? [restoreHome(args, ownHome)] : [];
  return [...parent, sh`${args.local ? 'luseradd' : 'useradd'} ${options} -- ${args.name}`, ...home];
}

function restoreHome({ name, skeleton = '/etc/skel' }: UserArguments, home: string | Command): Command {
  return sh`[ -e ${home} ] || {
    mode=$(awk '$1 == "HOME_MODE" { print $2 }' /etc/login.defs)
    mask=$(awk '$1 == "UMASK" { print $2 }' /etc/login.defs)
    mkdir -p -- ${home} && { [ ! -d ${skeleton} ] || cp -a -- ${skeleton}/. ${home}; } &&
      chmod "\${mode:-$(printf %o $((0777 & ~0\${mask:-22})))}" ${home} && chown -hR -- ${ownership(name)} ${home}
  }`;
}

function modifySteps(args: UserArguments, observed: ObservedUser, account: Account): Command[] {
  const home = args.home ?? account.home;
  const options = [...accountOptions(args, observed), ...flag('-m', args.move_home && home !== account.home)];
  return [
    ...(options.length > 0 ? [sh`${args.local ? 'lusermod' : 'usermod'} ${options} -- ${args.name}`] : []),
    ...(args.create_home && !observed.hasHome ? [restoreHome(args, home)] : []),
  ];
}

function passwordPlan(args: UserArguments, { account, shadow }: ObservedUser): UserPlan {
  const { name, password, password_lock: lock } = args;
  const unlocked = (hash: string): string => hash.replace(/^!+/, '');
  const isOutdated = args.update_password === 'always' && unlocked(password ?? '') !== unlocked(shadow.hash);
  if (password !== undefined && (!account || isOutdated)) {
    if (/[:\n]/.test(password)) throw new ModuleFailure('password must be a hash, which has no colon or line break');
    return { steps: [sh`chpasswd -e`], stdin: `${name}:${lock ? '!' : ''}${password}\n` };
  }
  const mustToggle = account && lock !== undefined && lock !== shadow.hash.startsWith('!');
  return { steps: mustToggle ? [sh`usermod ${lock ? '-L' : '-U'} -- ${name}`] : [], stdin: '' };
}

function agingSteps(args: UserArguments, { account, shadow }: ObservedUser): Command[] {
  const days = (field: string): number | undefined => (account ? Number(field || -1) : undefined);
  const options = [
    ...flag('-m', ifDifferent(args.password_expire_min, days(shadow.minDays))),
    ...flag('-M', ifDifferent(args.password_expire_max, days(shadow.maxDays))),
    ...flag('-W', ifDifferent(args.password_expire_warn, days(shadow.warnDays))),
  ];
  return options.length > 0 ? [sh`chage ${options} -- ${args.name}`] : [];
}

/** What makes the account present and as wanted. */
export function planUser(args: UserArguments, observed: ObservedUser): UserPlan {
  const { account } = observed;
  const password = passwordPlan(args, observed);
  const accountSteps = account ? modifySteps(args, observed, account) : createSteps(args, observed);
  const steps = [
    ...accountSteps,
    ...(args.local ? libuserSteps(args, observed) : []),
    ...password.steps,
    ...agingSteps(args, observed),
  ];
  return { steps, stdin: password.stdin };
}
