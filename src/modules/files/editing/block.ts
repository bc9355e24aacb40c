import { linesWithEnds } from '../../support/file-text.js';
import { linePattern } from './edit.js';

export interface BlockRequest {
  /** Empty to remove the block. */
  readonly block: string;
  readonly marker: string;
  readonly marker_begin: string;
  readonly marker_end: string;
  readonly insertafter?: string | undefined;
  readonly insertbefore?: string | undefined;
  readonly prepend_newline?: boolean;
  readonly append_newline?: boolean;
}

function terminated(text: string): string {
  return text === '' || text.endsWith('\n') ? text : `${text}\n`;
}

export function withBlock(text: string, request: BlockRequest): string {
  const markerLine = (mark: string): string => `${request.marker.replaceAll('{mark}', () => mark)}\n`;
  const [begin, end] = [markerLine(request.marker_begin), markerLine(request.marker_end)];
  const lines = linesWithEnds(text);
  const markers = [lines.lastIndexOf(begin), lines.lastIndexOf(end)];
  const isMarked = !markers.includes(-1);
  const start = isMarked ? Math.min(...markers) : insertionPoint(lines, request);
  const above = lines.slice(0, start);
  const below = lines.slice(isMarked ? Math.max(...markers) + 1 : start);

  const block = request.block && begin + terminated(request.block) + end;
  const gap = (wanted: boolean | undefined, neighbour: string | undefined): string =>
    wanted && neighbour !== undefined && neighbour !== '\n' ? '\n' : '';
  return [
    terminated(above.join('')),
    gap(request.prepend_newline, above.at(-1)),
    block,
    gap(request.append_newline, below[0]),
    ...below,
  ].join('');
}

function insertionPoint(lines: readonly string[], { insertafter, insertbefore }: BlockRequest): number {
  if (insertbefore === 'BOF') return 0;
  const pattern = insertafter ?? insertbefore;
  if (pattern === undefined || insertafter === 'EOF') return lines.length;
  const regex = linePattern(pattern);
  const step = insertafter === undefined ? 0 : 1;
  if (/^\(\?[a-z]*m[a-z]*\)/.test(pattern)) {
    const text = lines.join('');
    const match = regex.search(text);
    return match ? text.slice(0, step ? match.end : match.start).split('\n').length - 1 + step : lines.length;
  }
  const anchor = lines.findLastIndex((line) => regex.search(line) !== undefined);
  return anchor < 0 ? lines.length : anchor + step;
}
