import { defineModule, ModuleFailure } from '../../../engine/module.js';
import { Command, sh } from '../../../transport/command.js';
import { byRunning } from '../../support/combine.js';
import { HAS_SELINUX } from '../../support/file-status.js';
import { flag, probe } from '../../support/system-tools.js';

/** semanage knows the policy's own defaults, but is a Python program; the store holds only what was set before. */
const STORED_VALUES = sh`semanage boolean -l -n 2>/dev/null ||
  { . /etc/selinux/config && cat "/var/lib/selinux/$SELINUXTYPE/active/booleans.local"; }`;

/** Reads `name (now , at boot)` and `name=1`. */
export function storedValue(listing: string, name: string): boolean | undefined {
  const entries = listing.matchAll(/^(\w+)(?:\s+\(\w+\s*,\s*(\w+)\)|=(\d))/gm);
  const entry = Array.from(entries).find((match) => match[1] === name);
  return entry && (entry[2] === 'on' || entry[3] === '1');
}

export const sebooleanModule = defineModule({
  name: 'ansible.posix.seboolean',
  summary: 'Turns an SELinux boolean on or off.',
  arguments: {
    name: { type: 'str', required: true },
    state: { type: 'bool', required: true },
    persistent: { type: 'bool', default: false },
    ignore_selinux_state: { type: 'bool', default: false },
  },
  async inspect({ name, state, persistent, ignore_selinux_state }, { host }) {
    const answers = await probe(host, {
      enabled: new Command(HAS_SELINUX),
      running: sh`cat ${`/sys/fs/selinux/booleans/${name}`}`,
      stored: persistent ? STORED_VALUES : undefined,
    });
    const isEnabled = answers.enabled.exitCode === 0;
    if (!isEnabled && !ignore_selinux_state) throw new ModuleFailure('SELinux is disabled on this host.');
    if (isEnabled && answers.running.exitCode !== 0) throw new ModuleFailure(`SELinux boolean ${name} does not exist.`);
    const runningDiffers = isEnabled && answers.running.stdout.startsWith('1') !== state;
    const storedDiffers = persistent && storedValue(answers.stored.stdout, name) !== state;
    const options = [...flag('-P', persistent), ...flag('-N', !isEnabled)];
    const change = runningDiffers || storedDiffers ? sh`setsebool ${options} -- ${name} ${Number(state)}` : undefined;
    return { result: { name, persistent, state }, ...byRunning(change) };
  },
});
