import type { Command } from '../../transport/command.js';
import type { HostReader } from '../../transport/host.js';
import { nonEmptyLines, readSections } from '../../transport/probe.js';
import { Pending, waitFor, type Progress } from '../wait.js';
import { LIST_JOBS, requireSystemdAnswer } from './systemd.js';
import type { NamedHost } from './write.js';

const LIMIT_SECONDS = 1200;

/**
 * A fresh cloud machine accepts SSH while cloud-init still changes its name, packages and network. `question` travels
 * along, and its output from after that is returned.
 */
export async function waitForCloudInit(
  { name, remote }: NamedHost<HostReader>,
  progress: Progress,
  question: Command,
): Promise<string> {
  return waitFor(progress, LIMIT_SECONDS, async () => {
    const { systemd, answer } = await readSections(remote, { systemd: LIST_JOBS, answer: question });
    requireSystemdAnswer(name, systemd);
    const jobs = nonEmptyLines(systemd).filter((job) => / cloud-(init|config|final)\S*\.service +start /.test(job));
    return jobs.length > 0 ? new Pending(`cloud-init to finish on ${name}`, [name], jobs) : answer;
  });
}
