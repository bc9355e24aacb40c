import { MAX_NESTING, textValue, type DocumentOptions } from '../document.js';
import { recordPosition } from '../positions.js';
import type { Dict, Value } from '../value.js';
import { resolvePlainScalar } from './scalars.js';

const START_MARKER = /^((?:#.*\n|\n)*)--- *(?=\n)/;
const SKIPPED = /^ *(?:#.*)?$/;
const ENTRY = /^( *)(\w[\w./@-]{0,200}):(?: +([\w/~][\w./:@~+=-]*(?<!:)|"[^"\\]*"|'[^']*'|\{\}))?(?: +#.*| *)$/;
const DATE = /^\d{4}-\d\d-\d\d$/;

interface OpenMapping {
  readonly indent: number;
  readonly dict: Dict;
}

/**
 * Reads a file of nothing but nested `key: word` lines, and gives up on any other. Generated inventories of
 * thousands of hosts have this shape, and the full parser takes ten times as long over them.
 */
export function readSimpleMappings(text: string, options: DocumentOptions): Dict | undefined {
  const root: Dict = new Map();
  const open: OpenMapping[] = [{ indent: 0, dict: root }];
  let keyWithoutValue: Value | undefined;

  for (const [index, line] of text.replace(START_MARKER, '$1').split('\n').entries()) {
    if (SKIPPED.test(line)) continue;
    const [, margin, keyText, valueText] = ENTRY.exec(line) ?? [];
    if (margin === undefined || keyText === undefined || DATE.test(keyText) || DATE.test(valueText ?? ''))
      return undefined;

    if (keyWithoutValue !== undefined && margin.length > open.at(-1)!.indent) {
      const dict: Dict = new Map();
      open.at(-1)!.dict.set(keyWithoutValue, dict);
      open.push({ indent: margin.length, dict });
    }
    while (margin.length < open.at(-1)!.indent) open.pop();
    const { indent, dict } = open.at(-1)!;
    const key = resolvePlainScalar(keyText);
    if (indent !== margin.length || dict.has(key) || open.length >= MAX_NESTING) return undefined;

    const position = { file: options.file ?? '<text>', line: index + 1, column: indent + 1 };
    if (options.file !== undefined) recordPosition(dict, key, position);
    if (valueText !== undefined && /^["']/.test(valueText)) {
      dict.set(key, textValue(valueText.slice(1, -1), { ...position, column: line.indexOf(valueText) + 1 }, options));
    } else {
      dict.set(key, valueText === '{}' ? new Map() : resolvePlainScalar(valueText ?? ''));
    }
    keyWithoutValue = valueText === undefined ? key : undefined;
  }
  return root.size > 0 ? root : undefined;
}
