import { linesOf, textFrom } from '../../support/lines.js';
import { words } from '../../support/system-tools.js';

export interface FstabEntry {
  readonly src: string;
  readonly name: string;
  readonly fstype: string;
  readonly opts: string;
  readonly dump: string;
  readonly passno: string;
}

function escapeField(field: string): string {
  return field.replace(/[\\ \t\n&]/g, (character) => `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`);
}

/** Undoes the octal escapes of fstab and /proc/mounts. */
export function unescapeField(field: string): string {
  return field.replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8)));
}

function parseEntry(line: string): FstabEntry | undefined {
  const fields = words(line.replace(/(^|\s)#.*/s, '')).map(unescapeField);
  if (fields.length < 4 || fields.length > 6) return undefined;
  const [src = '', name = '', fstype = '', opts = '', dump = '0', passno = '0'] = fields;
  return { src, name, fstype, opts, dump, passno };
}

function formatEntry({ src, name, fstype, opts, dump, passno }: FstabEntry): string {
  return [src, name, fstype, opts, dump, passno].map(escapeField).join(' ');
}

/** Swap areas all have the mount point `none`, and differ by their source. */
function isEntryFor(entry: FstabEntry | undefined, name: string, src: string | undefined): entry is FstabEntry {
  if (entry?.name !== name) return false;
  return name !== 'none' || entry.fstype !== 'swap' || src === undefined || entry.src === src;
}

export function withEntry(text: string, wanted: FstabEntry): string {
  const lines = linesOf(text);
  const line = formatEntry(wanted);
  const own = lines
    .map(parseEntry)
    .map((entry) => (isEntryFor(entry, wanted.name, wanted.src) ? formatEntry(entry) : undefined));
  if (own.every((current) => current === undefined)) return textFrom([...lines, line]);
  if (own.every((current) => (current ?? line) === line)) return text;
  return textFrom(lines.map((current, index) => ((own[index] ?? line) === line ? current : line)));
}

export function withoutEntry(text: string, name: string, src: string | undefined): string {
  const lines = linesOf(text);
  const kept = lines.filter((line) => !isEntryFor(parseEntry(line), name, src));
  return kept.length === lines.length ? text : textFrom(kept);
}
