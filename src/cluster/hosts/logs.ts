const LINE_LIMIT = 600;

/** How the cluster's programs and systemd say that a process is ending, surest first. */
const FATAL_PATTERNS: readonly RegExp[] = [
  /"level":"(fatal|panic)"|level=fatal|^F\d{4} |^panic: |^fatal error: | [CF] \| /,
  /"command failed"|"Failed to start ContainerManager"|^Error: |^containerd: |flag provided but not defined|unknown flag/,
  /failed to verify flags|error verifying flags|invalid value /,
  /Failed (to execute|to locate executable|at step|to load environment files)|[Ee]xec format error|GLIBC_.* not found/,
  /Main process exited, code=(killed|dumped)/,
];

/** The line of a log that says why the process ended, shortened to its message. */
export function firstFatalLine(log: readonly string[]): string | undefined {
  for (const pattern of FATAL_PATTERNS) {
    const line = log.find((candidate) => pattern.test(candidate));
    if (line !== undefined) return messageOfLine(line).slice(0, LINE_LIMIT);
  }
  return undefined;
}

/** For any program's log. Its two streams are interleaved at random, so the very last line may be a greeting. */
export function lastWords(log: readonly string[]): string | undefined {
  const complaint = log.findLast((line) => /error|fail|cannot|unable|denied|refused/i.test(line));
  return firstFatalLine(log) ?? (complaint ?? log.at(-1))?.slice(0, LINE_LIMIT);
}

const isFailure = (line: string): boolean => line.includes(': Failed with result ');
const isEnding = (line: string): boolean => isFailure(line) || /: (Deactivated successfully|Succeeded\.)/.test(line);

/** A unit's journal from the start of the run that failed last: why an earlier one ended may be long mended. */
export function lastFailedRun(journal: readonly string[]): readonly string[] {
  const before = journal.slice(0, Math.max(journal.findLastIndex(isFailure), 0));
  return journal.slice(before.findLastIndex(isEnding) + 1);
}

// etcd logs JSON, in which a stack trace would bury the cause.
function messageOfLine(line: string): string {
  if (!line.startsWith('{')) return line;
  try {
    const { msg, error } = JSON.parse(line) as { msg?: string; error?: string };
    return [msg, error].filter(Boolean).join(': ') || line;
  } catch {
    return line;
  }
}
