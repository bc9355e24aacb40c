import { structuredPatch } from 'diff';
import type { FileDiff } from '../../core/public-events.js';
import type { ClusterSpec } from '../../cluster/spec/spec.js';
import type { Diff } from '../../engine/module.js';
import { credentialsOfProxy, MARK, redact } from '../redact.js';

const CONTEXT_LINES = 2;

/** The `user:password` of each proxy that has one. */
export function proxyCredentials({ hosts }: ClusterSpec): string[] {
  const proxies = hosts.flatMap(({ settings }) => [settings.http_proxy, settings.https_proxy]);
  return [...new Set(proxies.flatMap((proxy) => credentialsOfProxy(proxy ?? '') ?? []))];
}

export function plannedDiffs(diffs: readonly Diff[], secrets: readonly string[]): FileDiff[] {
  return diffs
    .filter(({ before, after }) => before !== after && !isNewEntry(before))
    .map(({ before, after, beforeHeader, afterHeader }) => ({
      name: redact(beforeHeader ?? afterHeader ?? 'settings', secrets),
      patch: patchOf(redact(before, secrets), redact(after, secrets)),
    }));
}

/** The `file` module's diff for a folder or link that it would create says no more than the task does. */
function isNewEntry(before: string): boolean {
  return /^ {4}"state": "absent"$/m.test(before);
}

function patchOf(before: string, after: string): string {
  const { hunks } = structuredPatch('', '', before, after, '', '', { context: CONTEXT_LINES });
  return hunks
    .flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${oldLines === 0 ? oldStart - 1 : oldStart},${oldLines} +${newStart},${newLines} @@`,
      ...withoutFormerSecrets(lines),
    ])
    .join('\n');
}

/** The run does not know what a secret was before. That text is told by its place: a secret replaces it. */
function withoutFormerSecrets(lines: readonly string[]): string[] {
  const safe = [...lines];
  const leads = new Set<string>();
  // Backwards, since a change lists its old lines before its new ones.
  for (const [index, line] of [...lines.entries()].reverse()) {
    if (line.startsWith(' ')) leads.clear();
    if (line.startsWith('+') && line.includes(MARK))
      leads.add(`-${line.slice(1, line.indexOf(MARK))}`.replace(/["']+$/, ''));
    const lead = [...leads].find((each) => line.startsWith(each));
    if (
      lead !== undefined &&
      !line
        .slice(lead.length)
        .replace(/^["']+/, '')
        .startsWith(MARK)
    )
      safe[index] = lead + MARK;
  }
  return safe;
}
