import { finding } from '../../../core/findings.js';
import { sh } from '../../../transport/command.js';
import { readAnswer } from '../../../transport/probe.js';
import { outputOf } from '../../../transport/question.js';
import { eachHost } from '../live.js';

/** What a calendar event is depends on the host's systemd, so that is asked. */
export const scheduleCheck = eachHost('schedules', async (host, { cluster, withKubernetes }) => {
  const renews = withKubernetes && host.isControlPlane && cluster.settings.auto_renew_certificates;
  const schedules = {
    tsprov_etcd_snapshot_schedule: host.isEtcd && host.settings.tsprov_etcd_snapshot_schedule,
    auto_renew_certificates_systemd_calendar: renews && host.settings.auto_renew_certificates_systemd_calendar,
  };
  const checked = Object.entries(schedules).map(async ([variable, schedule]) => {
    if (!schedule) return [];
    // That it accepts another event shows that it is this one which it refuses.
    const command = sh`! command -v systemd-analyze >/dev/null || systemd-analyze calendar -- ${schedule} >/dev/null 2>&1 ||
      { systemd-analyze calendar daily >/dev/null && echo refused; }`;
    if ((await readAnswer(host.remote, outputOf("systemd's verdict on a schedule", command))) === '') return [];
    return finding({
      code: 'variable-invalid',
      message: `${variable} is '${schedule}', which is no calendar event of systemd`,
      fix: 'Write it as systemd.time(7) describes, such as daily or "Mon 03:00".',
      source: host.source(variable),
    });
  });
  return (await Promise.all(checked)).flat();
});
