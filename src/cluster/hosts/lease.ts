import { hostname } from 'node:os';
import { ownUser } from '../../core/account.js';
import { FindingsError } from '../../core/errors.js';
import { finding, type Finding } from '../../core/findings.js';
import { sh } from '../../transport/command.js';
import type { HostReader, LockingHost } from '../../transport/host.js';
import { LEASE_FILE } from '../spec/layout.js';
import { allFinished, Pending, waitFor, type Progress } from './wait.js';
import type { NamedHost } from './write.js';

/** A dead run's last command may be a package installation or a pull of images. */
const LIMIT_SECONDS = 900;

/** For a run that takes no lease: a warning if a live run has it. The lock is not touched. */
export async function otherRun(hosts: readonly NamedHost<HostReader>[]): Promise<Finding | undefined> {
  const [first] = hosts;
  const holder = await first?.remote.read(
    sh`read -r _ keeper < ${LEASE_FILE} && [ "/proc/$keeper/fd/9" -ef ${LEASE_FILE} ] && tail -n +2 ${LEASE_FILE}`,
  );
  if (!first || !holder?.stdout) return undefined;
  const message = `another run is changing ${first.name}: ${holder.stdout.trim()}`;
  const fix = 'Run this again when it has ended. The network was not probed, so as to leave that run its ports.';
  return finding({ code: 'lease-held', severity: 'warning', hosts: [first.name], message, fix });
}

/** Keeps other runs off the hosts until the connections close. Nothing has to expire: the kernel frees the lock. */
export async function takeLease(
  hosts: readonly NamedHost<LockingHost>[],
  command: string,
  progress: Progress,
): Promise<void> {
  const holder = `tsprov ${command} by ${ownUser()}@${hostname()}, process ${process.pid}, since ${new Date().toISOString()}`;
  const take = ({ name, remote }: NamedHost<LockingHost>): Promise<void> =>
    waitFor(progress, LIMIT_SECONDS, async () => {
      const attempt = await remote.holdLock(LEASE_FILE, holder);
      // This run may hold it already, under another name of the same machine. The survey then says so.
      if (attempt.held || attempt.holderText === holder) return undefined;
      if (!attempt.holderAlive) return new Pending(`the last command of a run that has died to end on ${name}`, [name]);
      const message = `another run is changing ${name}: ${attempt.holderText.trim()}`;
      throw new FindingsError([
        finding({
          code: 'lease-held',
          hosts: [name],
          message,
          fix: 'Wait for that run to end, or stop it. If its machine has vanished, the lease is free two minutes later.',
        }),
      ]);
    });
  // Of two runs that start together, the one that gets the first host gets them all.
  const [first, ...others] = hosts;
  if (first) await take(first);
  await allFinished(others.map(take));
}
