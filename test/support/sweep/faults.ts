// What the sweep does to a real host, as arguments of docker.
import type { Finding } from '../../../src/core/findings.js';

export interface HostFault {
  /** Just before the request is sent. */
  readonly before: readonly string[];
  /** As soon as it is answered. */
  readonly after?: readonly string[];
  /** Once the command has ended. */
  readonly heal?: readonly string[];
}

const DROP = 'INPUT -p tcp --dport 22 -j DROP';
/** The first folder of sudo's PATH. */
const SHIMS = '/usr/local/sbin';
const READERS =
  'awk base64 cat cmp cut df find grep head ip journalctl ls od readlink sed sha256sum ss stat systemctl tail';
const BREAK_READERS = `printf '#!/bin/sh\\necho "\${0##*/}: Input/output error" >&2\\nexit 1\\n' > /root/broken
chmod +x /root/broken; for name in ${READERS}; do ln -s /root/broken ${SHIMS}/$name; done`;

const inside = (container: string, script: string) => ['exec', container, 'sh', '-c', script];

export const FAULTS = {
  freeze: (container: string): HostFault => ({ before: ['pause', container], heal: ['unpause', container] }),
  'frozen etcd': (container: string): HostFault => ({
    before: inside(container, 'pkill -STOP -x etcd || true'),
    heal: inside(container, 'pkill -CONT -x etcd || true'),
  }),
  cut: (container: string): HostFault => ({ before: inside(container, 'pkill -KILL -f "^sshd: ops" || true') }),
  drop: (container: string): HostFault => ({
    before: inside(container, `iptables -I ${DROP}`),
    heal: inside(container, `iptables -D ${DROP}`),
  }),
  'failed read': (container: string): HostFault => {
    const mend = inside(container, `cd ${SHIMS} && rm -f ${READERS}`);
    return { before: inside(container, BREAK_READERS), after: mend, heal: mend };
  },
};

export type FaultName = keyof typeof FAULTS;

/** A service that stands still may be called many things. */
export function isTrueOf(fault: FaultName, { code, message, evidence }: Finding): boolean {
  if (fault === 'failed read') return [message, ...evidence].join().includes('Input/output error');
  return fault === 'frozen etcd' || code === 'ssh-unreachable';
}

export function fitsStep(fault: FaultName, { kind, what }: { kind: string; what: string }): boolean {
  return fault === 'failed read' ? kind === 'read' : fault !== 'frozen etcd' || what.startsWith('etcd to ');
}
