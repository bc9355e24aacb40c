import { linesOf, textFrom } from '../../support/lines.js';
import { words } from '../../support/system-tools.js';

export interface FileLine {
  readonly path: string;
  readonly line: string;
}

export interface FileEdit {
  readonly path: string;
  readonly edit: (text: string) => string;
}

/** Reads the output of `grep -H`. */
export function parseMatches(output: string): FileLine[] {
  return Array.from(output.matchAll(/^([^:\n]+):(.*)$/gm), (match) => ({ path: match[1]!, line: match[2]! }));
}

function commentOut(found: readonly FileLine[]): FileEdit[] {
  const lines = new Set(found.map(({ line }) => line));
  const edit = (text: string): string => textFrom(linesOf(text).map((line) => (lines.has(line) ? `#${line}` : line)));
  return [...new Set(found.map(({ path }) => path))].map((path) => ({ path, edit }));
}

/** The edits that make a module load at boot with these parameters, or not load, given the lines that mention it. */
export function planPersistence(
  name: string,
  params: string,
  wanted: 'present' | 'absent',
  mentions: readonly FileLine[],
): FileEdit[] {
  const code = ({ line }: FileLine): string[] => words(line.replace(/[#;].*/, ''));
  const loads = mentions.filter(
    (found) => found.path.startsWith('/etc/modules-load.d/') && code(found).join() === name,
  );
  const options = mentions.filter((found) => code(found).slice(0, 2).join(' ') === `options ${name}`);
  if (wanted === 'absent') return commentOut([...loads, ...options]);

  const edits: FileEdit[] = [];
  if (loads.length === 0)
    edits.push({ path: `/etc/modules-load.d/${name}.conf`, edit: (text) => textFrom([...linesOf(text), name]) });
  const current = options.flatMap((found) => code(found).slice(2));
  if (current.toSorted().join(' ') === words(params).toSorted().join(' ')) return edits;
  const path = `/etc/modprobe.d/${name}.conf`;
  const edit = (text: string): string => {
    const kept = linesOf(text).filter((line) => !options.some((found) => found.line === line));
    return textFrom([...kept, ...words(params).map((param) => `options ${name} ${param}`)]);
  };
  return [...edits, ...commentOut(options.filter((found) => found.path !== path)), { path, edit }];
}
