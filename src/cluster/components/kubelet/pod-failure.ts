// Whether a static pod that does not serve has failed, or is only between two starts.
import { firstFatalLine } from '../../hosts/logs.js';

/** The kubelet retries, and one failed pull or sandbox may pass. */
const FAILED_STARTS_TOLERATED = 2;
const MAY_PASS: readonly RegExp[] = [
  // Start-up hooks time out on an overloaded host.
  /PostStartHook/,
  // A kubelet that has just started may end the old pod late.
  /address already in use/,
  // A controller that is taking the lead gives up if its API server restarts just then.
  /(Get|Post|Put) \\?"https:.*(connection (refused|reset|lost)|EOF|GOAWAY|context (canceled|deadline exceeded))/,
];
/** The kubelet waits 10 s after the second crash, and twice as long after each further one. */
const BACK_OFF_TOLERATED_SECONDS = { usually: 10, ifItMayPass: 20 };
const CRASH_BACK_OFF = /CrashLoopBackOff: \W*back-off (?:(\d+)m)?(\d+)s/;

export interface PodSigns {
  /** A process of the program runs: the pod's next start, or the pod that it replaces. */
  readonly isRunning: boolean;
  /** The end of the dead container's log. */
  readonly log: readonly string[];
  /** The end of the log of the start before the newest. */
  readonly earlierLog: readonly string[];
  /** The kubelet's "Error syncing pod" lines, oldest first. */
  readonly syncErrors: readonly string[];
}

function backOffSeconds(error: string): number {
  const [, minutes = 0, seconds = 0] = CRASH_BACK_OFF.exec(error) ?? [];
  return Number(minutes) * 60 + Number(seconds);
}

/** Controllers exit on purpose when their API server restarts, and the kubelet starts them again. */
function endsOverLease(log: readonly string[]): boolean {
  return log.slice(-5).some((line) => /leaderelection|leader election/i.test(line));
}

/** The line that says why the pod has failed, or undefined while it may yet come up. */
export function failureCause({ isRunning, log, earlierLog, syncErrors }: PodSigns): string | undefined {
  if (endsOverLease(log)) return undefined;
  const fatal = firstFatalLine(log);
  if (fatal !== undefined && !MAY_PASS.some((pattern) => pattern.test(fatal))) return fatal;
  const errors = syncErrors.map((line) => /err="(.*?)" pod=/.exec(line)?.[1] ?? line);
  // One back-off is logged at every sync, so its length counts the crashes, and its lines do not.
  const failedStarts = errors.filter((error) => !CRASH_BACK_OFF.test(error));
  const tolerated = BACK_OFF_TOLERATED_SECONDS[isRunning || fatal !== undefined ? 'ifItMayPass' : 'usually'];
  // Each such exit lengthens the back-off too, so after several rolls that counts no crashes.
  const keepsCrashing = !endsOverLease(earlierLog) && errors.some((error) => backOffSeconds(error) > tolerated);
  const isLooping = failedStarts.length > FAILED_STARTS_TOLERATED || keepsCrashing;
  return isLooping ? (fatal ?? log.at(-1) ?? failedStarts.at(-1) ?? errors.at(-1)) : undefined;
}
