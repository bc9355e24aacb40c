import { linesOf, textFrom } from '../../support/lines.js';
import { words } from '../../support/system-tools.js';

interface SourceLine {
  /** The source with single blanks, and without its comment. */
  readonly source: string;
  readonly isEnabled: boolean;
}

export function parseSourceLine(line: string): SourceLine | undefined {
  const match = /^\s*(#?)\s*(deb(?:-src)?\s[^#]*)/.exec(line);
  return match ? { source: words(match[2]!).join(' '), isEnabled: match[1] === '' } : undefined;
}

/** The name that Ansible gives the file of a source: its address in letters and digits, without any login. */
export function suggestedFileName(source: string): string {
  const [, address = ''] = words(source.replace(/\[[^\]]*\]/g, '').replace(/\w+:\/\//g, ''));
  return `${words(address.replace(/^.*@/, '').replace(/[^a-z\d]/gi, ' ')).join('_')}.list`;
}

export function isSourceIn(text: string, source: string, enabled: boolean): boolean {
  return linesOf(text)
    .map(parseSourceLine)
    .some((line) => line?.source === source && line.isEnabled === enabled);
}

export function withSourceEnabled(text: string, source: string): string {
  return textFrom(
    linesOf(text).map((line) => (parseSourceLine(line)?.source === source ? line.replace(/^\s*#\s*/, '') : line)),
  );
}

export function withoutSource(text: string, source: string): string {
  return textFrom(linesOf(text).filter((line) => !isSourceIn(line, source, true)));
}
