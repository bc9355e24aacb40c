// What differs between distributions and their images: tools, kernels, SELinux, and who writes /etc/hosts.
import { sh } from '../../transport/command.js';
import { nonEmptyLines } from '../../transport/probe.js';
import { enter, searchFor, textOf, type Question } from '../../transport/question.js';
import type { HostSettings } from '../spec/variables.js';
import { parseUserland, READ_USERLAND, type Userland } from './userland.js';

export const BASE_MODULES = ['overlay', 'br_netfilter', 'nf_conntrack'];
export const IPVS_MODULES = ['ip_vs', 'ip_vs_rr', 'ip_vs_wrr', 'ip_vs_sh'];

export interface Kernel {
  /** As `uname -r` prints it. */
  readonly release: string;
  /** Those of the modules above that it has, as files or built in. */
  readonly modules: readonly string[];
}

export interface System {
  readonly userland: Userland;
  /** Undefined where its modules are not installed, as in a container. */
  readonly runningKernel: Kernel | undefined;
  /** The newest that an RPM has installed, if that is another. */
  readonly nextKernel: Kernel | undefined;
  /** Undefined where none is set up. */
  readonly selinuxPolicy: string | undefined;
  /** Asked only where the inventory makes SELinux matter to containers. */
  readonly lacksContainerPolicy: boolean;
  readonly hostsLines: readonly string[];
  /** The template from which cloud-init writes /etc/hosts at every boot. */
  readonly hostsTemplate: { readonly path: string; readonly lines: readonly string[] } | undefined;
}

export type SystemSection = 'userland' | 'kernels' | 'selinux' | 'hosts' | 'hostsTemplate';

/** Matches the file of any of these modules, in which a dash may stand for an underscore. */
export function moduleFilePattern(names: readonly string[]): string {
  return `/(${names.join('|').replaceAll('_', '[-_]')})\\.ko`;
}

export function modulesIn(paths: string): string[] {
  return Array.from(paths.matchAll(/\/([\w-]+)\.ko/g), ([, name]) => name!.replaceAll('-', '_'));
}

export function systemCommands(settings: HostSettings): Record<SystemSection, Question> {
  const confines = settings.preinstall_selinux_state === 'enforcing' || settings.containerd_enable_selinux === true;
  const containerPolicy = sh`[ ! -e /sys/fs/selinux/enforce ] || words=$(rpm --quiet -q container-selinux 2>&1) ||
    { echo lacks-container-policy; echo "$words" | grep ^error: >&2; }`;
  return {
    userland: READ_USERLAND,
    kernels: searchFor(
      'the installed kernels',
      sh`${enter('/lib/modules')}
      list() {
        [ -e "$2/modules.dep" ] || return
        echo "$1 $2" $(grep -ohE ${moduleFilePattern([...BASE_MODULES, ...IPVS_MODULES])} "$2/modules.dep" "$2/modules.builtin" | sort -u)
      }
      list running "$(uname -r)"
      newest=$(ls -vd */vmlinuz | tail -n 1)
      [ -z "$newest" ] || list newest "\${newest%/*}"`,
    ),
    selinux: searchFor(
      "SELinux's settings",
      sh`${enter('/etc/selinux')}; [ -e config ] || exit
      grep ^SELINUXTYPE= config || { [ -e targeted/policy ] && echo SELINUXTYPE=targeted; }
      ${confines ? containerPolicy : sh``}`,
    ),
    hosts: textOf('/etc/hosts'),
    // The file that cloud-init has written names its template.
    hostsTemplate: searchFor(
      "cloud-init's template of /etc/hosts",
      sh`[ -d /run/cloud-init ] || exit
      path=$(grep -oE -m 1 '/etc/cloud/templates/hosts\\.[a-z]+\\.tmpl' /etc/hosts) && [ -f "$path" ] && echo "$path" && cat "$path"`,
    ),
  };
}

export function parseSystem(output: Readonly<Record<SystemSection, string>>): System {
  const kernel = (which: string): Kernel | undefined => {
    const [, release, files = ''] = new RegExp(`^${which} (\\S+)(.*)$`, 'm').exec(output.kernels) ?? [];
    return release === undefined ? undefined : { release, modules: modulesIn(files) };
  };
  const [runningKernel, newest] = [kernel('running'), kernel('newest')];
  const [templatePath, ...templateLines] = nonEmptyLines(output.hostsTemplate);
  return {
    userland: parseUserland(output.userland),
    runningKernel,
    nextKernel: runningKernel && newest?.release !== runningKernel.release ? newest : undefined,
    selinuxPolicy: /^SELINUXTYPE=(.*)$/m.exec(output.selinux)?.[1]!.trim() || undefined,
    lacksContainerPolicy: /^lacks-container-policy$/m.test(output.selinux),
    hostsLines: nonEmptyLines(output.hosts),
    hostsTemplate: templatePath === undefined ? undefined : { path: templatePath, lines: templateLines },
  };
}
