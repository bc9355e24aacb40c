import { defineModule, ModuleFailure, type Inspection, type ModuleContext } from '../../../engine/module.js';
import { sh } from '../../../transport/command.js';
import type { PlainRecord } from '../../../values/plain.js';
import { flag, probe, readTool, runSteps } from '../../support/system-tools.js';
import { lookUp, lookUpFor, parseAccount, parseGroups, parseShadow, type Account } from './database.js';
import { userArguments, type UserArguments } from './user-arguments.js';
import { planUser, wantedGroups } from './user-plan.js';
import { describeKey, findHome, generateKey, keyResult } from './user-ssh-key.js';

const NOT_LOCAL = ['umask', 'uid_min', 'uid_max', 'non_unique', 'seuser'] as const;

/** A hash of MD5, SHA-256, SHA-512, any other scheme or DES, or the mark of a locked account. */
const HASH = /^(!*\$(1\$.+\$[./\w]{22}|5\$.+\$[./\w]{43}|6\$.+\$[./\w]{86}|(?![156]\$).+\$.+)|[./\w]{13}|[*!]+)$/;

function describe(args: UserArguments, account: Account | undefined, isNew: boolean): PlainRecord {
  const { name, state, system, create_home, append, move_home } = args;
  return {
    name,
    state,
    ...(isNew ? { system, create_home } : { append, move_home }),
    ...(account && { uid: account.uid, group: account.gid, comment: account.comment }),
    home: account?.home,
    shell: account?.shell,
    groups: args.groups?.join(','),
    password: args.password === undefined ? undefined : 'NOT_LOGGING_PASSWORD',
  };
}

function warnOfMistakes({ password, append, groups }: UserArguments, { emit }: ModuleContext): void {
  if (password && !HASH.test(password)) {
    emit({ type: 'warning', message: 'The password appears not to be hashed: pass it through password_hash.' });
  }
  if (append && !groups)
    emit({ type: 'warning', message: "'append' is set, but no 'groups' are specified. Use 'groups' too." });
}

async function inspectAbsent(args: UserArguments, context: ModuleContext): Promise<Inspection> {
  const { name, state, force, remove } = args;
  const { stdout } = await readTool(context.host, lookUpFor(args, 'passwd', name));
  if (!parseAccount(stdout, name)) return { result: { name, state } };
  return {
    async apply(host) {
      const program = args.local ? ['luserdel'] : ['userdel', ...flag('-f', force)];
      const { stderr } = await runSteps(host, [sh`${program} ${flag('-r', remove)} -- ${name}`]);
      return { name, state, force, remove, stderr: stderr || undefined };
    },
  };
}

async function inspectPresent(args: UserArguments, context: ModuleContext): Promise<Inspection> {
  const { name } = args;
  const namedGroups = [name, ...(args.group === undefined ? [] : [args.group]), ...(wantedGroups(args) ?? [])];
  const answers = await probe(context.host, {
    passwd: lookUpFor(args, 'passwd', name),
    shadow: lookUpFor(args, 'shadow', name),
    // A directory service may answer for a group by name, yet list none.
    groups: sh`${lookUp('group', ...namedGroups)}; ${args.groups ? lookUp('group') : sh`:`}`,
    home: args.create_home ? sh`${findHome(args)}; [ -e "$home" ]` : undefined,
    key: args.generate_ssh_key ? describeKey(args) : undefined,
  });
  const account = parseAccount(answers.passwd.stdout, name);
  // In check mode, the groups that a new account needs may not have been made either.
  if (!account && context.checkMode) return { result: { changed: true } };
  const { steps, stdin } = planUser(args, {
    account,
    shadow: parseShadow(answers.shadow.stdout, name),
    groups: parseGroups(answers.groups.stdout),
    hasHome: answers.home.exitCode === 0,
  });
  const hasKey = args.generate_ssh_key && answers.key.exitCode === 0;
  const needsKey = args.generate_ssh_key && (!hasKey || args.force);
  const result = { ...describe(args, account, !account), ...(hasKey && keyResult(answers.key.stdout)) };
  if (steps.length === 0 && !needsKey) return { result };
  return {
    result,
    async apply(host) {
      const { stdout, stderr } = await runSteps(host, [...steps, lookUpFor(args, 'passwd', name)], { stdin });
      const key = needsKey ? await generateKey(host, args) : {};
      return { ...describe(args, parseAccount(stdout, name), !account), ...key, stderr: stderr || undefined };
    },
  };
}

export const userModule = defineModule({
  name: 'ansible.builtin.user',
  summary: 'Adds, changes and removes user accounts.',
  arguments: userArguments,
  async inspect(args, context) {
    const unfit = args.local && NOT_LOCAL.find((name) => args[name] !== undefined && args[name] !== false);
    if (unfit) throw new ModuleFailure(`'${unfit}' can not be used with 'local', as libuser has no such option`);
    warnOfMistakes(args, context);
    return args.state === 'absent' ? inspectAbsent(args, context) : inspectPresent(args, context);
  },
});
