// Whether a host is a Linux with the tools that tsprov looks at it with. This is read before anything relies on them.
import { finding, type Finding } from '../../core/findings.js';
import { sh } from '../../transport/command.js';
import { nonEmptyLines } from '../../transport/probe.js';
import { hintFrom } from '../../transport/question.js';
import type { HostSpec } from '../spec/spec.js';

/** By package. BusyBox and Toybox have programs of these names, without the options that tsprov uses. */
export const TOOLS: Readonly<Record<string, readonly string[]>> = {
  bash: ['bash'],
  coreutils: ['date', 'dd', 'mktemp', 'sha256sum', 'stat', 'timeout'],
  findutils: ['find'],
  grep: ['grep'],
  iproute2: ['ip', 'ss'],
  sed: ['sed'],
  'util-linux': ['findmnt', 'flock', 'setsid'],
};

export interface Userland {
  /** As `uname -s` prints it. */
  readonly kernel: string | undefined;
  readonly distribution: string | undefined;
  readonly hasSystemd: boolean;
  readonly missing: readonly string[];
  /** The tools that are one of those two programs under another name. */
  readonly applets: Readonly<Record<'BusyBox' | 'Toybox', readonly string[]>>;
}

/** The tools that it finds missing are missing to it too. */
export const READ_USERLAND = hintFrom(
  'the tools',
  sh`
echo "kernel $(uname -s)"
[ ! -d /run/systemd/system ] || echo 'init systemd'
busybox=$(command -v busybox) toybox=$(command -v toybox)
for name in ${Object.values(TOOLS).flat()}; do
  path=$(command -v "$name")
  if [ -z "$path" ]; then echo "missing $name"
  elif [ "$path" -ef "$busybox" ]; then echo "busybox $name"
  elif [ "$path" -ef "$toybox" ]; then echo "toybox $name"
  fi
done
sed -n 's/^PRETTY_NAME=/distribution /p' /etc/os-release`,
);

export function parseUserland(output: string): Userland {
  const valuesOf = (key: string): string[] =>
    nonEmptyLines(output).flatMap((line) => (line.startsWith(`${key} `) ? line.slice(key.length + 1) : []));
  return {
    kernel: valuesOf('kernel')[0] || undefined,
    distribution: valuesOf('distribution')[0]?.replace(/^(["'])(.*)\1$/, '$2') || undefined,
    hasSystemd: valuesOf('init').length > 0,
    missing: valuesOf('missing'),
    applets: { BusyBox: valuesOf('busybox'), Toybox: valuesOf('toybox') },
  };
}

export function unsupported(host: HostSpec, message: string, fix: string): Finding {
  return finding({ code: 'host-unsupported', hosts: [host.name], message, fix, source: host.source() });
}

export const NO_SYSTEMD = 'was not booted with systemd';

/** A host that cannot even be locked and surveyed. What a survey made of it would name false causes. */
export function userlandFindings(host: HostSpec, userland: Userland): Finding[] {
  const { kernel, distribution, hasSystemd, missing, applets } = userland;
  if (kernel !== undefined && kernel !== 'Linux')
    return [unsupported(host, `${host.name} runs ${kernel}, not Linux`, 'Use a Linux host.')];
  const unfit = [...missing, ...Object.values(applets).flat()];
  if (unfit.length === 0) return [];
  const faults = [
    ...(missing.length > 0 ? [`lacks ${missing.join(', ')}`] : []),
    ...Object.entries(applets).flatMap(([box, names]) =>
      names.length > 0 ? `has only ${box}'s ${names.join(', ')}` : [],
    ),
    ...(hasSystemd ? [] : [NO_SYSTEMD]),
  ];
  const packages = Object.keys(TOOLS).filter((name) => TOOLS[name]!.some((tool) => unfit.includes(tool)));
  const fix = hasSystemd ? `Install ${packages.join(', ')}.` : `Use a host with systemd, ${packages.join(', ')}.`;
  return [unsupported(host, `${host.name}${distribution ? ` (${distribution})` : ''} ${faults.join('; it ')}`, fix)];
}
