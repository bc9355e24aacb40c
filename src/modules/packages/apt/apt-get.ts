import { ModuleFailure, type ModuleContext } from '../../../engine/module.js';
import { EXIT_ON_SIGNALS, sh, type Command } from '../../../transport/command.js';
import type { Host, HostReader } from '../../../transport/host.js';
import type { ToolOutput } from '../../../transport/probe.js';
import type { PlainRecord } from '../../../values/plain.js';
import { flag, readTool } from '../../support/system-tools.js';
import type { StreamedContent } from '../../support/write-file.js';
import { runWhenUnlocked } from '../package-lock.js';
import type { AptArguments } from './apt-arguments.js';

/** One call of apt-get. */
export interface Transaction {
  readonly verb: 'install' | 'remove' | 'build-dep' | 'upgrade' | 'dist-upgrade' | 'autoremove' | 'autoclean' | 'clean';
  readonly options?: readonly string[];
  readonly targets?: readonly string[];
  /** A package file from the controller, to be installed too. */
  readonly archive?: StreamedContent;
}

const UNATTENDED = ['DEBIAN_FRONTEND=noninteractive', 'DEBIAN_PRIORITY=critical', 'LC_ALL=C.UTF-8'];

function optionsFor(args: AptArguments, verb: Transaction['verb']): string[] {
  const { install_recommends: recommends } = args;
  const dpkgOptions = args.dpkg_options.split(',').filter(Boolean);
  const always = [
    ...dpkgOptions.flatMap((option) => ['-o', `Dpkg::Options::=--${option.trim()}`]),
    ...flag('--force-yes', args.force),
    ...flag('--allow-change-held-packages', args.allow_change_held_packages),
  ];
  if (verb === 'clean' || verb === 'autoclean') return [];
  const autoremove = flag('--auto-remove', args.autoremove && verb !== 'build-dep');
  if (verb === 'remove' || verb === 'autoremove') return [...always, ...autoremove, ...flag('--purge', args.purge)];
  return [
    ...always,
    ...autoremove,
    ...flag('-t', args.default_release),
    ...flag('-o', recommends === undefined ? undefined : `APT::Install-Recommends=${recommends}`),
    ...flag('--no-remove', args.fail_on_autoremove),
    ...flag('--allow-unauthenticated', args.allow_unauthenticated),
    ...flag('--allow-downgrades', args.allow_downgrade),
  ];
}

function aptGet(args: AptArguments, { verb, options = [], targets = [], archive }: Transaction, mode: string): Command {
  const program = sh`env ${UNATTENDED} apt-get ${mode} ${optionsFor(args, verb)} ${options} ${verb} ${targets}`;
  if (!archive) return program;
  const withArchive = sh`folder=$(mktemp -d) || exit; trap 'rm -rf "$folder"' EXIT; ${EXIT_ON_SIGNALS}
    chmod 755 "$folder" && cat >"$folder/package.deb" && ${program} "$folder/package.deb"`;
  return sh`sh -c ${withArchive.text}`;
}

/** A copy that a killed run left behind is the original, and is never overwritten. */
function withPolicy(exitCode: number | undefined, program: Command): Command {
  if (exitCode === undefined) return program;
  const wrapped = sh`policy=/usr/sbin/policy-rc.d; ours=${`#!/bin/sh\n# Temporary, from tsprov\nexit ${exitCode}`}
    if [ -e $policy ] && ! grep -q 'from tsprov' $policy; then mv $policy $policy.tsprov || exit; fi
    trap 'rm -f $policy; [ ! -e $policy.tsprov ] || mv $policy.tsprov $policy' EXIT; ${EXIT_ON_SIGNALS}
    echo "$ours" >$policy && chmod 755 $policy && ${program}`;
  return sh`sh -c ${wrapped.text}`;
}

/** Whether apt-get's report tells of any change. */
export function madeChanges(verb: Transaction['verb'], stdout: string): boolean {
  if (verb === 'clean') return true;
  if (verb === 'autoclean') return /^Del /m.test(stdout);
  return !/^0 upgraded, 0 newly installed, 0 to remove/m.test(stdout) || /^(Setting up|Conf) /m.test(stdout);
}

function report({ verb, targets = [] }: Transaction, { exitCode: rc, stdout, stderr }: ToolOutput): PlainRecord {
  if (rc !== 0) {
    throw new ModuleFailure(`'apt-get ${[verb, ...targets].join(' ')}' failed: ${stderr}`, { rc, stdout, stderr });
  }
  const isUpgrade = verb === 'upgrade' || verb === 'dist-upgrade';
  return { changed: madeChanges(verb, stdout), stdout, stderr, msg: isUpgrade ? stdout : undefined };
}

export async function simulate(host: HostReader, args: AptArguments, transaction: Transaction): Promise<PlainRecord> {
  const stdin = transaction.archive?.open() ?? '';
  return report(transaction, await readTool(host, aptGet(args, transaction, '-sy'), { stdin }));
}

export async function commit(
  host: Host,
  args: AptArguments,
  transaction: Transaction,
  context: ModuleContext,
): Promise<PlainRecord> {
  const program = withPolicy(args.policy_rc_d, aptGet(args, transaction, '-y'));
  const output = await runWhenUnlocked(
    host,
    program,
    args.lock_timeout,
    context,
    () => transaction.archive?.open() ?? '',
  );
  return report(transaction, output);
}
