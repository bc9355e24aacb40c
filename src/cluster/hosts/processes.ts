import { sh, type Command } from '../../transport/command.js';
import { searchFor, type Question } from '../../transport/question.js';

/**
 * Defines `pids_of NAME...`, which prints the IDs of those programs' processes, one a line, and fails if there are none.
 * Not every host has `pidof`. The kernel cuts a process's name short, so its first argument is compared. A process with
 * a network of its own is a user's pod, such as another etcd, and is left out.
 */
export const DEFINE_PIDS_OF = sh`pids_of() {
  grep -aHsz -m 1 '' /proc/[0-9]*/cmdline | tr '\\0\\n' '\\n ' |
    sed -nE "s,^/proc/([0-9]+)/cmdline:([^ ]*/)?($(echo "$*" | tr ' ' '|'))\\$,\\\\1,p" |
    while read -r pid; do
      if [ ! -e /proc/$pid/ns/net ] || [ /proc/$pid/ns/net -ef /proc/self/ns/net ]; then echo $pid; fi
    done | grep .
}`;

export function pidsOf(...programs: readonly string[]): Command {
  return sh`{ ${DEFINE_PIDS_OF}; pids_of ${programs}; }`;
}

/** Their IDs, one a line. */
export function processesOf(program: string): Question {
  return searchFor(`the processes of ${program}`, pidsOf(program));
}
