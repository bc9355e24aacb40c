import type { HostReader } from '../../transport/host.js';
import { nonEmptyLines, requireAnswers, tryReading, Unread } from '../../transport/probe.js';
import type { Question } from '../../transport/question.js';
import { LIST_JOBS, requireSystemdAnswer } from './systemd.js';
import { Pending, waitFor, type Progress } from './wait.js';
import type { NamedHost } from './write.js';

const LIMIT_SECONDS = 1200;

/**
 * A fresh cloud machine accepts SSH while cloud-init still changes its name, packages and network. `question` travels
 * along, and its output from after that is returned.
 */
export async function waitForCloudInit(
  { name, remote }: NamedHost<HostReader>,
  progress: Progress,
  question: Question,
): Promise<string> {
  return waitFor(progress, LIMIT_SECONDS, async () => {
    const { systemd, ...others } = await tryReading(remote, { systemd: LIST_JOBS, answer: question });
    const { answer } = requireAnswers(others);
    // The answer may say why, as on a host without the tools. If not, the survey asks systemd again and reports it.
    if (systemd instanceof Unread) return answer;
    requireSystemdAnswer(name, systemd);
    const jobs = nonEmptyLines(systemd).filter((job) => / cloud-(init|config|final)\S*\.service +start /.test(job));
    return jobs.length > 0 ? new Pending(`cloud-init to finish on ${name}`, [name], jobs) : answer;
  });
}
