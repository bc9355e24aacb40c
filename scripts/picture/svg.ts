import { markup } from '../../src/report/run/markup.js';

interface Pen {
  readonly colour?: string | undefined;
  readonly isBold?: boolean;
  readonly isDim?: boolean;
}

const COLOURS = ['#6e7681', '#ff7b72', '#3fb950', '#d29922', '#58a6ff', '#bc8cff', '#39c5cf', '#e6edf3'];
const [CELL_WIDTH, CELL_HEIGHT, MARGIN] = [8.4, 19, 16];
// oxlint-disable-next-line no-control-regex
const STYLE_CODES = /\x1b\[([\d;]*)m/;

/** Knows the sixteen colours, bold and dim, which are all that tsprov prints. */
function restyled(pen: Pen, code: number): Pen {
  if (code === 0) return {};
  if (code === 1) return { ...pen, isBold: true };
  if (code === 2) return { ...pen, isDim: true };
  if (code === 22) return { colour: pen.colour };
  return /^(3[0-79]|9[0-7])$/.test(String(code)) ? { ...pen, colour: COLOURS[code % 10] } : pen;
}

function span(text: string, { colour, isBold, isDim }: Pen): string {
  const style = [colour && ` fill="${colour}"`, isBold && ' font-weight="bold"', isDim && ' fill-opacity=".6"'];
  return text && `<tspan${style.filter(Boolean).join('')}>${markup`${text}`.text}</tspan>`;
}

/** A terminal's lines, with their colour codes, as a picture. */
export function terminalSvg(lines: readonly string[], columns: number): string {
  const [width, height] = [Math.ceil(columns * CELL_WIDTH) + 2 * MARGIN, lines.length * CELL_HEIGHT + 2 * MARGIN];
  // A style lasts beyond the end of its line.
  let pen: Pen = {};
  const rows = lines.map((line, row) => {
    const spans = line.split(STYLE_CODES).map((part, index) => {
      if (index % 2 === 0) return span(part, pen);
      pen = part.split(';').map(Number).reduce(restyled, pen);
      return '';
    });
    return `<text x="${MARGIN}" y="${MARGIN + 14 + row * CELL_HEIGHT}" xml:space="preserve">${spans.join('')}</text>`;
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">`,
    '<rect width="100%" height="100%" rx="8" fill="#0d1117"/>',
    `<g fill="${COLOURS[7]}" font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="14">`,
    ...rows,
    '</g></svg>\n',
  ].join('\n');
}
