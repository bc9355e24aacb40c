import { parseBoolean } from '../values/boolean.js';
import { isMapping, isNumeric } from '../values/compare.js';
import { PyError } from '../values/errors.js';
import { dumpJson, JsonSyntaxError, parseJson } from '../values/json.js';
import { parsePythonLiteral } from '../values/literal.js';
import { parsePythonFloat, parsePythonInt } from '../values/numbers.js';
import { pyStr, typeName } from '../values/text.js';
import { isDict, type Dict, type Value } from '../values/value.js';

function refuse(value: Value, wanted: string): never {
  throw new PyError('TypeError', `<class '${typeName(value)}'> cannot be converted to ${wanted}`);
}

function toBoolean(value: Value): boolean {
  const flag = parseBoolean(value);
  if (flag !== undefined) return flag;
  if (typeof value !== 'string' && !isNumeric(value)) refuse(value, 'a bool');
  const valid = "'yes', 'no', 'true', 'false', 'on', 'off', 1, 0";
  throw new PyError('TypeError', `The value '${value}' is not a valid boolean. Valid booleans include: ${valid}`);
}

function toInteger(value: Value): bigint {
  if (typeof value === 'bigint' || typeof value === 'boolean') return BigInt(value);
  if (typeof value === 'number' && Number.isInteger(value)) return BigInt(value);
  const parsed = typeof value === 'string' ? parsePythonInt(value.replace(/\.0*$/, '')) : undefined;
  return parsed ?? refuse(value, 'an int');
}

function toFloat(value: Value): number {
  if (isNumeric(value)) return Number(value);
  return (typeof value === 'string' ? parsePythonFloat(value) : undefined) ?? refuse(value, 'a float');
}

function toList(value: Value): Value[] {
  if (Array.isArray(value)) return value;
  if (typeof value === 'string') return value.split(',');
  return isNumeric(value) ? [pyStr(value)] : refuse(value, 'a list');
}

function toMapping(value: Value): Dict {
  if (isDict(value)) return value;
  if (isMapping(value)) return new Map(Array.from(value.keys(), (key) => [key, value.get(key) ?? null]));
  if (typeof value !== 'string') refuse(value, 'a dict');
  const parsed = value.startsWith('{') ? parseBraces(value) : parsePairs(value);
  if (isDict(parsed)) return parsed;
  throw new PyError('TypeError', 'dictionary requested, could not parse JSON or key=value');
}

function parseBraces(text: string): Value | undefined {
  try {
    return parseJson(text);
  } catch (error) {
    if (!(error instanceof JsonSyntaxError)) throw error;
    return parsePythonLiteral(text);
  }
}

/** `a=1, b="x y"` */
function parsePairs(text: string): Dict | undefined {
  const fields = text.match(/(?:\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[^ ,\\"'])+/gs) ?? [];
  const pairs: Dict = new Map();
  for (const field of fields) {
    const bare = field.replace(/"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'/gs, '$1$2').replace(/\\(.)/gs, '$1');
    const equals = bare.indexOf('=');
    if (equals < 0) return undefined;
    pairs.set(bare.slice(0, equals), bare.slice(equals + 1));
  }
  return pairs.size > 0 ? pairs : undefined;
}

function toText(value: Value): string {
  return value === null ? '' : pyStr(value);
}

function toJsonText(value: Value): string {
  if (typeof value === 'string') return value.trim();
  return Array.isArray(value) || isDict(value) ? dumpJson(value) : refuse(value, 'a json string');
}

/** How a value is read as each of Ansible's option types. Each throws PyError for a value that does not fit. */
export const COERCIONS = {
  str: toText,
  path: toText,
  bool: toBoolean,
  int: toInteger,
  float: toFloat,
  list: toList,
  dict: toMapping,
  json: toJsonText,
  jsonarg: toJsonText,
  raw: (value: Value): Value => value,
};

/** The choice that YAML's boolean was written as, such as `yes` for `upgrade: yes`. Other text is returned as it is. */
export function choiceMeant(text: string, choices: readonly Value[]): Value {
  if ((text !== 'True' && text !== 'False') || choices.includes(text)) return text;
  const [meant, second] = choices.filter((choice) => parseBoolean(choice) === (text === 'True'));
  return meant !== undefined && second === undefined ? meant : text;
}
