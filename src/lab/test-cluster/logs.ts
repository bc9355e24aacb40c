import { join } from 'node:path';
import { allFinished } from '../../cluster/hosts/wait.js';
import { savePrivately } from '../../operations/local-file.js';
import type { Lab } from '../lab.js';

/** The end of each log, so that a host that has logged without pause does not fill the memory. */
const LOGS = {
  'journal.log': 'journalctl --no-pager -o short-iso-precise -n 100000',
  'pods.log': "[ ! -d /var/log/pods ] || find /var/log/pods -name '*.log' -exec tail -v -n 10000 {} +",
};

/** Writes `HOST/journal.log`, and `HOST/pods.log` where there are pods, for each host that runs. */
export async function saveLogs(lab: Lab, folder: string): Promise<void> {
  const saves = (await lab.runningHosts()).flatMap((host) =>
    Object.entries(LOGS).map(async ([file, script]) => {
      const { stdout, stderr } = await lab.exec(host, script);
      if (stdout || stderr) await savePrivately(join(folder, host, file), stdout + stderr);
    }),
  );
  await allFinished(saves);
}
