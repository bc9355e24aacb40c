import { defineModule } from '../../engine/module.js';
import { sh } from '../../transport/command.js';
import { nonEmptyLines } from '../../transport/probe.js';
import { probe, words } from '../support/system-tools.js';

type Service = { name: string; state: string; status?: string; source: string };

const SYSTEMCTL = sh`[ -d /run/systemd/system ] && systemctl --no-pager --no-legend --plain --type service --all`;

export const serviceFacts = defineModule({
  name: 'ansible.builtin.service_facts',
  summary: 'Lists the services of systemd, SysV init and OpenRC, with their state.',
  arguments: {},
  async inspect(_args, { host }) {
    const { scripts, openrc, units, unitFiles } = await probe(host, {
      scripts: sh`! command -v rc-status >/dev/null && service --status-all`,
      openrc: sh`rc-status --all --nocolor`,
      units: sh`${SYSTEMCTL} list-units`,
      unitFiles: sh`files=$(${SYSTEMCTL} list-unit-files) && printf '%s\\n==\\n' "$files" &&
systemctl is-active -- $(printf '%s\\n' "$files" | sed -n 's/^\\([^ @]*\\)  *alias.*/\\1/p')`,
    });
    const all = [
      ...sysvServices(scripts.stdout),
      ...openrcServices(openrc.stdout),
      ...systemdServices(units.stdout, unitFiles.stdout),
    ];
    if (all.length === 0) {
      return {
        result: {
          skipped: true,
          msg: 'Failed to find any services. This can be due to privileges or some other configuration issue.',
        },
      };
    }
    return {
      result: { ansible_facts: { services: Object.fromEntries(all.map((service) => [service.name, service])) } },
    };
  },
});

function sysvServices(listing: string): Service[] {
  return Array.from(listing.matchAll(/^ *\[ (.) \] +(\S+)$/gm), ([, sign, name]) => ({
    name: name!,
    state: sign === '+' ? 'running' : 'stopped',
    source: 'sysv',
  }));
}

function openrcServices(listing: string): Service[] {
  return Array.from(listing.matchAll(/^ +(\S+) +\[ +(\w+)/gm), ([, name, state]) => ({
    name: name!,
    state: state!,
    source: 'openrc',
  }));
}

/** The list of unit files is followed by the state of each alias in it. */
function systemdServices(units: string, unitFiles: string): Service[] {
  const [files = [], aliasStates = []] = unitFiles.split('==\n').map(nonEmptyLines);
  const services = new Map<string, Service>();
  const troubles = ['not-found', 'masked', 'failed'];
  for (const [name = '', load = '', active = '', detail] of nonEmptyLines(units).map(words)) {
    const status = troubles.find((trouble) => trouble === load || trouble === active) ?? active;
    services.set(name, { name, state: detail === 'running' ? 'running' : 'stopped', status, source: 'systemd' });
  }
  for (const [name = '', status] of files.map(words)) {
    // A template has no state; a unit that is not loaded is inactive.
    const state = name.includes('@')
      ? 'unknown'
      : ((status === 'alias' ? aliasStates.shift() : undefined) ?? 'inactive');
    const loaded = services.get(name);
    if (!loaded) services.set(name, { name, state, status, source: 'systemd' });
    else if (!troubles.includes(loaded.status ?? '')) loaded.status = status;
  }
  return [...services.values()];
}
