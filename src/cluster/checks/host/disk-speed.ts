import { finding } from '../../../core/findings.js';
import { sh, type Command } from '../../../transport/command.js';
import { nonEmptyLines, Unread } from '../../../transport/probe.js';
import { eachHost } from '../live.js';

/** What etcd's documentation asks of a synced write. */
const SLOWEST_MS = 10;
const WRITES = 30;
/** About one entry of etcd's log. */
const WRITE_BYTES = 2300;

/** The scratch file loses its name before the first write, so it cannot outlive the command. */
function syncedWrites(folder: string): Command {
  return sh`
trap '' HUP TERM
scratch=$(mktemp ${`${folder}/.tsprov-XXXXXX`}) || exit
command exec 3>"$scratch"; rm -f "$scratch"
trap - HUP TERM
LC_ALL=C timeout 1 dd if=/dev/zero of=/proc/self/fd/3 bs=${WRITE_BYTES} count=${WRITES} oflag=dsync 2>&1
echo "exit $?"`;
}

const TIMED_OUT = 'exit 124';

/** A new member's disk is tried once, and a diagnosis tries every member's. A plan writes nothing. */
export const diskSpeedCheck = eachHost('disk-speed', async (host, { cluster, purpose }) => {
  const { etcd_data_dir: dataDir } = host.settings;
  const folder = host.survey.resources.folders.get(dataDir);
  const isDue = host.isEtcd && !cluster.forecast && (purpose === 'diagnosis' || !host.survey.installed.etcd);
  if (!isDue || !folder?.isWritable) return [];
  const { exitCode, stdout, stderr } = await host.remote.read(syncedWrites(folder.existing));
  const isCutShort = stdout.includes(TIMED_OUT);
  if (exitCode !== 0 || (!isCutShort && /^exit [1-9]/m.test(stdout))) {
    const [first = 'no message'] = nonEmptyLines(stderr + stdout);
    const unread = new Unread(host.name, `the speed of a write in ${folder.existing}`, [first]);
    return [{ ...unread.toFinding(), severity: 'warning' }];
  }
  const milliseconds = (1000 * (isCutShort ? 1 : Number(/copied, ([\d.e-]+) s/.exec(stdout)?.[1] ?? 0))) / WRITES;
  if (milliseconds <= SLOWEST_MS) return [];
  const time = isCutShort ? `over ${Math.floor(milliseconds)}` : Math.ceil(milliseconds);
  return [
    finding({
      code: 'disk-slow',
      severity: 'warning',
      hosts: [host.name],
      message: `a synced write for ${dataDir} on ${host.name} takes ${time} ms; above ${SLOWEST_MS} ms, etcd times out and loses its leader`,
      evidence: [`the mean of ${WRITES} writes of ${WRITE_BYTES} bytes in ${folder.existing}`],
      fix: 'Put etcd_data_dir on an SSD that nothing else keeps busy.',
      source: host.source('etcd_data_dir'),
    }),
  ];
});
