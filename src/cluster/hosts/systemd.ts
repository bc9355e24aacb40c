import { FindingsError } from '../../core/errors.js';
import { finding } from '../../core/findings.js';
import { sh, type Command } from '../../transport/command.js';
import { outputOf } from '../../transport/question.js';

const PATIENCE_SECONDS = 20;
const TIMED_OUT = 124;
const STUCK = 'systemd-is-stuck';
/** systemd turns callers away for a moment while a package's upgrade has it execute itself anew. */
const SECOND_TRY = sh`sleep 1`;
const LACKS_SYSTEMD = sh`[ ! -d /run/systemd/system ]`;
const LIST = sh`systemctl list-jobs --no-legend`;

/**
 * Prints systemd's jobs. Silence is blamed on systemd only if process 1 has used no CPU time meanwhile, is not
 * waiting for any, and the host is otherwise quick. A host that is merely slow is asked again, without that limit.
 */
export const LIST_JOBS = outputOf(
  "systemd's jobs",
  sh`
${LACKS_SYSTEMD} && exit
progress() { read -r stat </proc/1/stat; set -- \${stat##*') '}; state=$1 ticks="\${12} \${13}"; }
progress; before=$ticks
timeout ${PATIENCE_SECONDS} ${LIST} && exit
if [ $? = ${TIMED_OUT} ]; then
  progress
  if [ "$ticks" = "$before" ] && [ "$state" != R ] && timeout 2 systemctl --version >/dev/null
  then echo ${STUCK} "$state"; else ${LIST}; fi
else ${SECOND_TRY}; ${LIST}
fi`,
);

/** For a question to systemd. A host that was not booted with it has no units, which is an answer. */
export function systemctl(words: Command): Command {
  return sh`{ ${LACKS_SYSTEMD} || systemctl ${words} || { ${SECOND_TRY}; systemctl ${words}; }; }`;
}

/** Throws if the output of LIST_JOBS shows that systemd does not answer. */
export function requireSystemdAnswer(hostName: string, output: string): void {
  const state = new RegExp(`^${STUCK} (\\S+)`, 'm').exec(output)?.[1];
  if (state === undefined) return;
  const isStopped = state === 'T';
  throw new FindingsError([
    finding({
      code: 'systemd-unresponsive',
      hosts: [hostName],
      message: `systemd on ${hostName} gave no answer for ${PATIENCE_SECONDS} s${isStopped ? ': it is stopped' : ''}`,
      evidence: [`process 1 is in state ${state}, and used no CPU time meanwhile`],
      fix: isStopped
        ? 'Let it go on with "kill -CONT 1" there.'
        : 'Read "journalctl -b _PID=1" there. If systemd has frozen, reboot the host.',
    }),
  ]);
}
