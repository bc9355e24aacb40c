import { choiceMeant, COERCIONS } from '../../engine/coerce.js';
import { asList } from '../../playbook/fields.js';
import { parseBoolean } from '../../values/boolean.js';
import { pyEquals } from '../../values/compare.js';
import { PyError } from '../../values/errors.js';
import { pyStr, typeName } from '../../values/text.js';
import { isDict, type Dict, type Value } from '../../values/value.js';

const SIZE = /^\d*\.?\d+\s*[a-z]*$/i;

function toSize(value: Value): Value {
  if (SIZE.test(pyStr(value).trim())) return value;
  throw new PyError('TypeError', `<class '${typeName(value)}'> cannot be converted to a size`);
}

const TYPES = new Map<Value, (value: Value) => Value>(Object.entries({ ...COERCIONS, bytes: toSize, bits: toSize }));

function convert(type: Value, value: Value): Value {
  const coercion = TYPES.get(type);
  if (!coercion) throw new PyError('TypeError', 'there is no such type');
  if (value === null && type !== 'raw') throw new PyError('TypeError', 'it is None');
  return coercion(value);
}

/** Checks values against an argument specification that a user wrote, such as a role's. */
export class SpecificationCheck {
  readonly problems: string[] = [];

  /** `path` names the options that hold these ones. */
  options(specs: Dict, given: Dict, path: readonly string[] = []): void {
    const where = path.length > 0 ? ` found in ${path.join(' -> ')}` : '';
    const unknown = new Set(given.keys());
    const missing: string[] = [];
    for (const [name, written] of specs) {
      const spec: Dict = isDict(written) ? written : new Map();
      const names = [name, ...asList(spec.get('aliases'))];
      for (const known of names) unknown.delete(known);
      const key = names.findLast((candidate) => given.has(candidate));
      const fallback = spec.get('default') ?? undefined;
      const value = key === undefined ? fallback : given.get(key);
      const isRequired = parseBoolean(spec.get('required')) ?? false;
      if (isRequired && fallback !== undefined) {
        this.problems.push(`internal error: required and default are mutually exclusive for ${pyStr(name)}`);
      }
      if (value === undefined && isRequired) missing.push(pyStr(name));
      if (value === undefined || (value === null && !isRequired && fallback === undefined)) continue;
      this.option(spec, value, [...path, pyStr(name)], where);
    }
    if (missing.length > 0) this.problems.unshift(`missing required arguments: ${missing.sort().join(', ')}${where}`);
    if (unknown.size === 0) return;
    const strays = Array.from(unknown, (name) => [...path, pyStr(name)].join('.')).sort();
    const supported = Array.from(specs.keys(), pyStr).sort();
    this.problems.push(`${strays.join(', ')}. Supported parameters include: ${supported.join(', ')}.`);
  }

  private option(spec: Dict, given: Value, path: readonly string[], where: string): void {
    const name = path.at(-1)!;
    const value = this.converted(`argument '${name}'`, spec.get('type') ?? 'str', given, where);
    if (value === undefined) return;
    const elements = spec.get('elements') ?? 'raw';
    const items = Array.isArray(value)
      ? value.map((item) => this.converted(`Elements value for option '${name}'`, elements, item, where))
      : [value];
    const valid = items.filter((item) => item !== undefined);
    const choices = spec.get('choices');
    if (Array.isArray(choices)) this.choices(name, Array.isArray(value) ? valid : value, choices, where);
    const inner = spec.get('options');
    if (isDict(inner)) for (const item of valid.filter(isDict)) this.options(inner, item, path);
  }

  private converted(subject: string, type: Value, value: Value, where: string): Value | undefined {
    try {
      return convert(type, value);
    } catch (error) {
      if (!(error instanceof PyError)) throw error;
      const found = `${subject} is of type <class '${typeName(value)}'>${where}`;
      this.problems.push(`${found} and we were unable to convert to ${pyStr(type)}: ${error.message}`);
      return undefined;
    }
  }

  private choices(name: string, value: Value, choices: readonly Value[], where: string): void {
    const isStray = (item: Value): boolean => !choices.some((choice) => pyEquals(choice, item));
    const listed = choices.map(pyStr).join(', ');
    if (Array.isArray(value)) {
      const strays = value.filter(isStray).map(pyStr).join(', ');
      if (strays)
        this.problems.push(`value of ${name} must be one or more of: ${listed}. Got no match for: ${strays}${where}`);
    } else if (isStray(typeof value === 'string' ? choiceMeant(value, choices) : value)) {
      this.problems.push(`value of ${name} must be one of: ${listed}, got: ${pyStr(value)}${where}`);
    }
  }
}
