import { sh } from '../../transport/command.js';
import { nonEmptyLines } from '../../transport/probe.js';
import { outputOf } from '../../transport/question.js';

/** In the command line of the process that leads the short-lived listeners of a preflight. */
export const PROBE_KEEPER_NAME = 'tsprov-listeners';

/** A TCP port that something listens on. */
export interface Listener {
  /** `*` takes both families, `0.0.0.0` and `::` one each. */
  readonly address: string;
  readonly port: number;
  /** Undefined where not even root may see it, as in a container. */
  readonly owner: { readonly program: string; readonly pid: number; readonly unit: string | undefined } | undefined;
}

export const READ_LISTENERS = outputOf(
  'the listening ports',
  sh`
sockets=$(ss -Hltnp) || exit; echo "$sockets"
for pid in $(echo "$sockets" | grep -o 'pid=[0-9]*' | cut -d = -f 2 | sort -u); do
  while read -r group; do case $group in *.service) echo "unit $pid \${group##*/}" ;; esac; done < /proc/$pid/cgroup
  read -r _ program _ _ leader _ < /proc/$pid/stat
  case $program in '(systemd-socket'*) grep -q ${PROBE_KEEPER_NAME} /proc/$leader/cmdline && echo "probe $pid" ;; esac
done; :`,
);

/** An address as `ss` prints it, without brackets, device and the prefix of a mapped IPv4 address. */
export function plainAddress(text: string): string {
  return text.replace(/%.*|[[\]]/g, '').replace(/^::ffff:(?=\d+\.)/, '');
}

/** The probes of another run are left out: they are gone in a moment. */
export function parseListeners(output: string): Listener[] {
  const rows = nonEmptyLines(output);
  const units = new Map(Array.from(output.matchAll(/^unit (\d+) (.+)$/gm), ([, pid, unit]) => [pid, unit]));
  return rows.flatMap((row) => {
    const [, address, port] = /^LISTEN\s+\d+\s+\d+\s+(\S+):(\d+)\s/.exec(row) ?? [];
    const [, program, pid] = /users:\(\("(.*?)",pid=(\d+)/.exec(row) ?? [];
    if (address === undefined || rows.includes(`probe ${pid}`)) return [];
    const owner = program === undefined ? undefined : { program, pid: Number(pid), unit: units.get(pid) };
    return { address: plainAddress(address), port: Number(port), owner };
  });
}
