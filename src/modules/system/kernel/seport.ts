import { defineModule, ModuleFailure } from '../../../engine/module.js';
import { Command, sh } from '../../../transport/command.js';
import { byRunning } from '../../support/combine.js';
import { HAS_SELINUX } from '../../support/file-status.js';
import { checked, flag, probe, requireTool } from '../../support/system-tools.js';

/** The types of one port or range in the output of `semanage port -l`. A range around it does not count. */
export function typesOfPort(listing: string, protocol: string, port: string): string[] {
  return Array.from(listing.matchAll(/^(\w+) +(\w+) +(\d.*)$/gm))
    .filter(([, , listed, ports = '']) => listed === protocol && ports.trim().split(/, */).includes(port))
    .map(([, type]) => type!);
}

function normalized(port: string): string {
  const [, low, high = low] = /^\s*(\d+)(?:-(\d+))?\s*$/.exec(port) ?? [];
  const [first, last] = [Number(low), Number(high)];
  if (!(first >= 1 && first <= last && last <= 65_535))
    throw new ModuleFailure(`'${port}' is no port from 1 to 65535, and no range such as 8000-8010`);
  return first === last ? String(first) : `${first}-${last}`;
}

export const seportModule = defineModule({
  name: 'community.general.seport',
  summary: 'Gives network ports an SELinux type.',
  arguments: {
    ports: { type: 'str[]', required: true },
    proto: { type: 'str', required: true, choices: ['tcp', 'udp'] },
    setype: { type: 'str', required: true },
    state: { type: 'str', default: 'present', choices: ['absent', 'present'] },
    reload: { type: 'bool', default: true },
    local: { type: 'bool', default: false },
    ignore_selinux_state: { type: 'bool', default: false },
  },
  async inspect({ ports, proto, setype, state, reload, local, ignore_selinux_state }, { host }) {
    if (!/^\w+$/.test(setype)) throw new ModuleFailure(`'${setype}' cannot name an SELinux type`);
    const wanted = [...new Set(ports.map(normalized))];
    const answers = await probe(host, {
      enabled: new Command(HAS_SELINUX),
      all: sh`semanage port -l -n`,
      own: sh`semanage port -l -n -C`,
    });
    const isEnabled = answers.enabled.exitCode === 0;
    if (!isEnabled && !ignore_selinux_state) throw new ModuleFailure('SELinux is disabled on this host.');
    const [all = '', own = ''] = [answers.all, answers.own].map(
      (answer) => checked(requireTool('semanage', answer)).stdout,
    );
    const changes = wanted.flatMap((port) => {
      const [types, ownTypes] = [typesOfPort(all, proto, port), typesOfPort(own, proto, port)];
      // A local definition outranks the policy's.
      const hasType = (local || ownTypes.length > 0 ? ownTypes : types).includes(setype);
      if (hasType === (state === 'present')) return [];
      if (state === 'absent') return [`port -d -p ${proto} ${port}`];
      return [`port ${types.length > 0 ? '-m' : '-a'} -t ${setype} -p ${proto} ${port}`];
    });
    // One transaction, since each rebuilds the policy.
    const change = sh`printf '%s\\n' ${changes} | semanage import ${flag('-N', !reload || !isEnabled)}`;
    return { result: { ports, proto, setype, state }, ...byRunning(changes.length > 0 ? change : undefined) };
  },
});
