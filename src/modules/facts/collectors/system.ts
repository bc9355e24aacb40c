import { sh } from '../../../transport/command.js';
import type { Dict } from '../../../values/value.js';
import { assignmentsIn } from '../survey.js';
import { words } from '../../support/system-tools.js';
import type { Collector } from '../collector.js';

const environment: Collector = { names: ['env'], minimal: true, collect: (survey) => ({ env: survey.environment }) };

const commandLine: Collector = {
  names: ['cmdline'],
  linuxOnly: true,
  minimal: true,
  files: ['/proc/cmdline'],
  collect(survey) {
    const [last, all]: [Dict, Dict] = [new Map(), new Map()];
    for (const parameter of survey.file('/proc/cmdline')?.match(/(?:[^\s"]|"[^"]*")+/g) ?? []) {
      const [name = '', value = true] = parameter.split(/=(.*)/);
      last.set(name, value);
      const earlier = all.get(name);
      all.set(
        name,
        earlier === undefined || value === true ? value : [...(Array.isArray(earlier) ? earlier : [earlier]), value],
      );
    }
    return { cmdline: last, proc_cmdline: all };
  },
};

const loadAverage: Collector = {
  names: ['loadavg'],
  files: ['/proc/loadavg'],
  collect(survey) {
    const loads = words(survey.file('/proc/loadavg') ?? '').map(Number);
    // A Dict, so that a load of 1.00 stays a float.
    return loads.length === 0
      ? {}
      : { loadavg: new Map(['1m', '5m', '15m'].map((span, index) => [span, loads[index]!])) };
  },
};

const chroot: Collector = {
  names: ['chroot', 'is_chroot'],
  linuxOnly: true,
  commands: { chroot: sh`[ -e /proc/1/root/. ] && ! [ / -ef /proc/1/root/. ] && echo yes` },
  collect: (survey) => ({ is_chroot: survey.output('chroot') !== '' }),
};

const systemd: Collector = {
  names: ['systemd'],
  commands: { systemd: sh`[ -d /run/systemd/system ] && systemctl --version` },
  collect(survey) {
    const found = /^systemd (\d+).*\n(.*)/.exec(survey.output('systemd'));
    return found ? { systemd: { features: found[2], version: Number(found[1]) } } : {};
  },
};

const storageNetworks: readonly Collector[] = [
  {
    names: ['iscsi'],
    linuxOnly: true,
    files: ['/etc/iscsi/initiatorname.iscsi'],
    collect: (survey) => ({
      iscsi_iqn: assignmentsIn(survey.file('/etc/iscsi/initiatorname.iscsi')).get('InitiatorName') ?? '',
    }),
  },
  {
    names: ['nvme'],
    linuxOnly: true,
    files: ['/etc/nvme/hostnqn'],
    collect: (survey) => ({ hostnqn: survey.file('/etc/nvme/hostnqn') ?? '' }),
  },
  {
    names: ['fibre_channel_wwn'],
    linuxOnly: true,
    files: ['/sys/class/fc_host/*/port_name'],
    collect: (survey) => ({
      fibre_channel_wwn: survey
        .namesIn('/sys/class/fc_host')
        .map((name) => survey.file(`/sys/class/fc_host/${name}/port_name`)?.slice(2)),
    }),
  },
];

/** Playbooks name these to switch them off. Asking for them gives what Ansible gives where they are not installed. */
const foreignTools: Collector = { names: ['facter', 'ohai'], collect: () => ({}) };

export const systemCollectors: readonly Collector[] = [
  environment,
  commandLine,
  loadAverage,
  chroot,
  systemd,
  ...storageNetworks,
  foreignTools,
];
