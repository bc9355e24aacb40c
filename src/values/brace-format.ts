import { isMapping } from './compare.js';
import { PyError } from './errors.js';
import { formatValue } from './format-spec.js';
import { convertToText } from './percent-format.js';
import { pyRepr, typeName } from './text.js';
import { PyObject, type Value } from './value.js';

const FIELD = /\{\{|\}\}|\{([^{}!:.[]*)((?:\.[^{}!:.[]+|\[[^\]]+\])*)(?:!([^]))?(?::((?:[^{}]|\{[^{}]*\})*))?\}|[{}]/g;
const ACCESSOR = /\.([^.[]+)|\[([^\]]+)\]/g;

/** Python's `str.format`. */
export function braceFormat(
  format: string,
  args: readonly Value[],
  keywords: { get(name: string): Value | undefined },
): string {
  let nextIndex = 0;
  let isNumberedByHand = false;

  function argument(name: string): Value {
    const isPositional = /^\d*$/.test(name);
    const value = isPositional ? args[name === '' ? nextIndex++ : Number(name)] : keywords.get(name);
    isNumberedByHand ||= isPositional && name !== '';
    if (isNumberedByHand && nextIndex > 0) {
      throw new PyError('ValueError', 'cannot mix automatic field numbering and manual field specification');
    }
    if (value !== undefined) return value;
    throw new PyError(isPositional ? 'IndexError' : 'KeyError', `no argument for the field {${name}}`);
  }

  function expand(text: string): string {
    return text.replace(FIELD, (field, name?: string, ...parts: (string | undefined)[]) => {
      if (field.length === 1) throw new PyError('ValueError', `Single '${field}' encountered in format string`);
      if (name === undefined) return field[0]!;
      const [accessors = '', conversion, specification = ''] = parts;
      const value = Array.from(accessors.matchAll(ACCESSOR)).reduce(access, argument(name));
      const converted = conversion === undefined ? value : convertToText(value, conversion);
      if (converted === undefined) throw new PyError('ValueError', `Unknown conversion specifier ${conversion}`);
      return formatValue(converted, expand(specification));
    });
  }

  return expand(format);
}

function access(owner: Value, [accessor, attribute, key = '']: RegExpMatchArray): Value {
  let value: Value | undefined;
  if (attribute !== undefined) value = owner instanceof PyObject ? owner.attribute(attribute) : undefined;
  else if (isMapping(owner)) value = owner.get(/^\d+$/.test(key) ? BigInt(key) : key);
  else if (Array.isArray(owner) || typeof owner === 'string') value = Array.from<Value>(owner)[Number(key)];
  if (value === undefined) throw new PyError('KeyError', `'${typeName(owner)}' object has no ${pyRepr(accessor)}`);
  return value;
}
