import { createRequire } from 'node:module';
import type { Diff } from '../../engine/module.js';
import type { Colour, Screen } from './screen.js';

const LINE_COLOURS: Readonly<Record<string, Colour>> = { '+': 'ok', '-': 'failed', '@': 'skipped' };

function range(start: number, length: number): string {
  if (length === 1) return String(start);
  return `${length === 0 ? start - 1 : start},${length}`;
}

function unifiedDiff({ before, after, beforeHeader, afterHeader }: Diff, context: number): string[] {
  // Loaded here, as most runs show no diff.
  const { structuredPatch } = createRequire(import.meta.url)('diff') as typeof import('diff');
  const { hunks } = structuredPatch('', '', before, after, '', '', { context });
  if (hunks.length === 0) return [];
  return [
    `--- before${beforeHeader ? `: ${beforeHeader}` : ''}`,
    `+++ after${afterHeader ? `: ${afterHeader}` : ''}`,
    ...hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`,
      ...lines,
    ]),
  ];
}

export function showDiffs(screen: Screen, diffs: readonly Diff[], context: number): void {
  for (const diff of diffs) {
    const lines = unifiedDiff(diff, context).map((line) => screen.paint(line, LINE_COLOURS[line[0]!]));
    if (diff.prepared) lines.push(diff.prepared.trimEnd());
    if (lines.length > 0) screen.line(`${lines.join('\n')}\n`);
  }
}
