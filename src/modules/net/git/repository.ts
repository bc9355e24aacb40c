import type { Arguments, ArgumentSpecs } from '../../../engine/argument-spec.js';
import { ModuleFailure } from '../../../engine/module.js';
import { script, sh, type Command } from '../../../transport/command.js';
import { nonEmptyLines, type ToolOutput } from '../../../transport/probe.js';
import { pyStr } from '../../../values/text.js';
import { hostPath } from '../../support/host-path.js';
import { checked, requireTool } from '../../support/system-tools.js';

export const gitArguments = {
  repo: { type: 'str', required: true, aliases: ['name'] },
  dest: { type: 'path' },
  version: { type: 'str', default: 'HEAD' },
  remote: { type: 'str', default: 'origin' },
  refspec: { type: 'str' },
  reference: { type: 'str' },
  force: { type: 'bool', default: false },
  depth: { type: 'int' },
  clone: { type: 'bool', default: true },
  update: { type: 'bool', default: true },
  bare: { type: 'bool', default: false },
  recursive: { type: 'bool', default: true },
  single_branch: { type: 'bool', default: false },
  track_submodules: { type: 'bool', default: false },
  verify_commit: { type: 'bool', default: false },
  accept_hostkey: { type: 'bool', default: false },
  accept_newhostkey: { type: 'bool', default: false },
  key_file: { type: 'path' },
  ssh_opts: { type: 'str' },
  executable: { type: 'path' },
  umask: { type: 'raw' },
} as const satisfies ArgumentSpecs;

export type GitRequest = Arguments<typeof gitArguments>;

export interface Checkout {
  readonly head: string | undefined;
  readonly url: string;
  readonly isModified: boolean;
  readonly submodules: string;
}

/** What `version` means on the remote. */
export interface Target {
  readonly kind: 'branch' | 'tag' | 'commit';
  readonly name: string;
  readonly commit: string;
}

/** Defines `git`, and sets `$repo` and `$dest`. */
export function gitSetup(request: GitRequest): Command {
  const { key_file, ssh_opts = '', umask = null, repo } = request;
  const mask = typeof umask === 'bigint' ? umask.toString(8) : pyStr(umask);
  if (umask !== null && !/^[0-7]+$/.test(mask)) throw new ModuleFailure('umask must be an octal integer');
  const checking = request.accept_hostkey ? 'no' : request.accept_newhostkey && 'accept-new';
  const options = [
    ssh_opts,
    checking && `-o StrictHostKeyChecking=${checking}`,
    key_file && `-i ${hostPath(key_file).text} -o IdentitiesOnly=yes`,
    '-o BatchMode=yes',
  ];
  return script([
    sh`export GIT_TERMINAL_PROMPT=0 GIT_SSH_COMMAND="\${GIT_SSH_COMMAND:-\${GIT_SSH:-ssh}} "${options.filter(Boolean).join(' ')}`,
    sh`git() { command ${hostPath(request.executable ?? 'git')} "$@"; }`,
    sh`dest=${hostPath(request.dest ?? '.')} repo=${repo.startsWith('~') ? hostPath(repo) : repo}`,
    // Only through a URL does git honour `depth` for a local repository.
    sh`case $repo in /*) repo=file://$repo;; esac`,
    umask === null ? undefined : sh`umask ${mask}`,
  ]);
}

type CheckoutQuestion = 'present' | 'head' | 'url' | 'changes' | 'submodules';

export function checkoutQuestions(request: GitRequest): Record<CheckoutQuestion, Command | undefined> {
  const inside = (command: Command): Command =>
    sh`${gitSetup(request)}\n[ -e "$dest"/${request.bare ? 'config' : '.git'} ] && cd -- "$dest" || exit 100\n${command}`;
  return {
    present: inside(sh`git rev-parse --git-dir`),
    head: inside(sh`git rev-parse -q --verify HEAD`),
    url: inside(sh`git ls-remote --get-url ${request.remote}`),
    changes: request.bare ? undefined : inside(sh`git --no-optional-locks status --porcelain --untracked-files=no`),
    submodules: inside(sh`[ ! -f .gitmodules ] || git submodule status --recursive`),
  };
}

export function checkoutFrom(answers: Record<CheckoutQuestion, ToolOutput>, request: GitRequest): Checkout | undefined {
  if (!request.dest || answers.present.exitCode === 100) return undefined;
  checked(requireTool('git', answers.present));
  return {
    head: answers.head.stdout.trim() || undefined,
    url: answers.url.stdout.trim(),
    isModified: answers.changes.stdout !== '',
    submodules: answers.submodules.stdout.replace(/ \(.*\)$/gm, ''),
  };
}

export function refsQuestion(request: GitRequest): Command {
  const { version } = request;
  const patterns =
    version === 'HEAD' ? ['HEAD'] : [`refs/heads/${version}`, `refs/tags/${version}`, `refs/tags/${version}^{}`];
  return sh`${gitSetup(request)}\necho "$repo"; git ls-remote --symref -- "$repo" ${patterns}`;
}

export function targetFrom(refs: ToolOutput, { version }: GitRequest): Target & { readonly url: string } {
  const [url = '', ...lines] = nonEmptyLines(checked(requireTool('git', refs)).stdout);
  const commits = new Map(lines.map((line) => line.split('\t').reverse() as [string, string]));
  const defaultBranch = /^ref: refs\/heads\/(.*)\tHEAD$/m.exec(refs.stdout)?.[1];
  const branch = commits.get(version === 'HEAD' ? 'HEAD' : `refs/heads/${version}`);
  if (branch && (defaultBranch || version !== 'HEAD'))
    return { url, kind: 'branch', name: defaultBranch ?? version, commit: branch };
  const tag = commits.get(`refs/tags/${version}^{}`) ?? commits.get(`refs/tags/${version}`);
  return tag
    ? { url, kind: 'tag', name: version, commit: tag }
    : { url, kind: 'commit', name: branch ?? version, commit: branch ?? version };
}
