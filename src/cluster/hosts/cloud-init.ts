import { sh } from '../../transport/command.js';
import type { HostReader } from '../../transport/host.js';
import { nonEmptyLines } from '../../transport/probe.js';
import { Pending, waitFor, type Progress } from '../wait.js';
import type { NamedHost } from './write.js';

const LIMIT_SECONDS = 1200;

/** A fresh cloud machine accepts SSH while cloud-init still changes its name, packages and network. */
export async function waitForCloudInit({ name, remote }: NamedHost<HostReader>, progress: Progress): Promise<void> {
  await waitFor(progress, LIMIT_SECONDS, async () => {
    const { stdout } = await remote.read(sh`systemctl list-jobs --no-legend 'cloud-*.service'`);
    const jobs = nonEmptyLines(stdout).filter((job) => / cloud-(init|config|final)\S*\.service +start /.test(job));
    return jobs.length > 0 ? new Pending(`cloud-init to finish on ${name}`, [name], jobs) : undefined;
  });
}
