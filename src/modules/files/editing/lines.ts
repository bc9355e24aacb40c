import { linesWithEnds } from '../../support/file-text.js';
import { linePattern, type Edit } from './edit.js';

export interface LineRequest {
  readonly line?: string | undefined;
  readonly regexp?: string | undefined;
  readonly search_string?: string | undefined;
  readonly insertafter?: string | undefined;
  readonly insertbefore?: string | undefined;
  readonly backrefs?: boolean;
  readonly firstmatch?: boolean;
}

type LineTest = (line: string) => boolean;

function matching(pattern: string): LineTest {
  const regex = linePattern(pattern);
  return (line) => regex.search(line) !== undefined;
}

function equalTo(wanted: string | undefined): LineTest {
  return (line) => line.replace(/[\r\n]+$/, '') === wanted;
}

function searchTest({ regexp, search_string }: LineRequest): LineTest | undefined {
  if (regexp !== undefined) return matching(regexp);
  return search_string === undefined ? undefined : (line) => line.includes(search_string);
}

function locate(lines: readonly string[], test: LineTest | undefined, first = false): number {
  if (!test) return -1;
  return first ? lines.findIndex(test) : lines.findLastIndex(test);
}

export function withoutLines(text: string, request: LineRequest): Edit & { readonly found: number } {
  const unwanted = searchTest(request) ?? equalTo(request.line);
  const lines = linesWithEnds(text);
  const kept = lines.filter((line) => !unwanted(line));
  const found = lines.length - kept.length;
  return { text: kept.join(''), message: `${found} line(s) removed`, found };
}

export function withLine(text: string, request: LineRequest & { readonly line: string }): Edit {
  const { line, regexp, backrefs, firstmatch } = request;
  const lines = linesWithEnds(text);
  const replaced = (index: number, replacement: string): Edit => ({
    text: lines.with(index, replacement.endsWith('\n') ? replacement : `${replacement}\n`).join(''),
    message: 'line replaced',
  });

  const found = locate(lines, searchTest(request), firstmatch);
  if (found >= 0) return replaced(found, backrefs ? linePattern(regexp!).search(lines[found]!)!.expand(line) : line);

  const anchor = locate(lines, anchorTest(request), firstmatch);
  // With `firstmatch`, Ansible looks for the line itself only as far as the anchor.
  const present = locate(firstmatch && anchor >= 0 ? lines.slice(0, anchor + 1) : lines, equalTo(line));
  if (present >= 0) return replaced(present, line);

  const position = insertionPoint(lines.length, anchor, request);
  if (backrefs || (anchor >= 0 && position < lines.length && equalTo(line)(lines[position]!)))
    return { text, message: '' };
  const before = lines.slice(0, position).join('');
  const separator = before === '' || /[\r\n]/.test(before.at(-1)!) ? '' : '\n';
  return { text: `${before}${separator}${line}\n${lines.slice(position).join('')}`, message: 'line added' };
}

function anchorTest({ insertafter, insertbefore, line }: LineRequest): LineTest | undefined {
  const pattern = insertafter === 'EOF' ? undefined : (insertafter ?? insertbefore);
  if (!pattern || pattern === 'BOF') return undefined;
  const [isAnchor, isLine] = [matching(pattern), equalTo(line)];
  return (candidate) => isAnchor(candidate) && !isLine(candidate);
}

function insertionPoint(lineCount: number, anchor: number, { insertafter, insertbefore }: LineRequest): number {
  if (insertafter === 'BOF' || insertbefore === 'BOF') return 0;
  if (anchor < 0) return lineCount;
  return insertafter ? anchor + 1 : anchor;
}
