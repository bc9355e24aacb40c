import { sh } from '../../../transport/command.js';
import { readSections } from '../../../transport/probe.js';
import { textOf } from '../../../transport/question.js';
import { parseAssignments } from '../../hosts/read.js';
import { describeDeadUnit, foreseeServiceState, noteStart, restartService } from '../../hosts/units.js';
import { hindranceOf, parseHindrance, parseServiceState, serviceStateOf, type Service } from '../../hosts/units.js';
import { mustRun, writeFiles } from '../../hosts/write.js';
import { ETCD_ENV_FILE, ETCD_UNIT, ETCD_UNIT_FILE, etcdAuthorityPaths } from '../../spec/layout.js';
import type { HostSpec } from '../../spec/spec.js';
import { etcdForm } from './adopted.js';
import { FIRST_START_PREFIX } from './environment.js';
import type { Runner } from './runner.js';

function etcdService(host: HostSpec): Service {
  const { certificates, service } = etcdForm(host);
  return {
    unit: ETCD_UNIT,
    programs: [`${host.settings.bin_dir}/etcd`],
    configuration: [ETCD_UNIT_FILE, ETCD_ENV_FILE, etcdAuthorityPaths(host).certificate, ...certificates],
    ...service,
    firstStartOnly: `^${FIRST_START_PREFIX}`,
  };
}

export const unitRunner: Runner = {
  label: ETCD_UNIT,
  file: ETCD_ENV_FILE,
  // Below the unit's own start timeout, so that a member without peers is reported as that and not as killed.
  limitSeconds: 50,
  takesNotes: true,
  async read(host, extra) {
    const service = serviceStateOf(etcdService(host));
    const output = await readSections(host.remote, {
      service,
      hindrance: hindranceOf(ETCD_UNIT),
      environment: textOf(ETCD_ENV_FILE),
      extra,
    });
    const installed = output.environment ? parseAssignments(output.environment) : undefined;
    return {
      service: parseServiceState(output.service),
      hindrance: parseHindrance(output.hindrance),
      installed,
      extra: output.extra,
    };
  },
  foresee: (host, state, forecast) => foreseeServiceState(host, etcdService(host), state, forecast),
  text: (host, settings) => Promise.resolve(etcdForm(host).fileWith(settings)),
  async write(host, content, restart) {
    // With no record, the file's new time would pass for new settings.
    if (etcdForm(host).mayLackStartRecord && !restart)
      await mustRun(host, "note etcd's files", noteStart(etcdService(host)));
    await writeFiles(host, [{ path: ETCD_ENV_FILE, content, mode: '0640' }]);
    if (!restart)
      await mustRun(host, 'enable etcd', sh`systemctl is-enabled --quiet etcd || systemctl enable --quiet etcd`);
  },
  start: (_, host) => restartService(host, etcdService(host)),
  stop: sh`systemctl stop etcd`,
  describeDeath: (host, state) => describeDeadUnit(host, ETCD_UNIT, state),
};
