import { InputError } from '../../../core/errors.js';
import { PyBytes } from '../../../values/bytes.js';
import { expectInteger, expectText } from '../../../values/callable.js';
import { iterate } from '../../../values/collections.js';
import { isTruthy } from '../../../values/compare.js';
import { dumpJson, parseJson } from '../../../values/json.js';
import type { Value } from '../../../values/value.js';
import { dumpYaml } from '../../../values/yaml-dump.js';
import { parseYaml, parseYamlDocuments } from '../../../values/yaml-load.js';
import { defineFilter, type Filter } from '../../plugins.js';
import { expectChoice, invalid, simpleFilter } from './arguments.js';

/** An error is shown at the template's line, so its message says where in the text it is. */
function readYaml(input: Value, parse: (text: string) => Value): Value {
  try {
    return typeof input === 'string' ? parse(input) : input;
  } catch (error) {
    if (!(error instanceof InputError) || error.position?.line === undefined) throw error;
    const { message, position, fix } = error;
    throw new InputError(`${message} (line ${position.line} of the filter's text)`, { ...(fix && { fix }) });
  }
}

/** Options of Python's encoder that are accepted with the value that they have anyway. */
const FIXED_JSON_OPTIONS = { allow_nan: true, check_circular: true, skipkeys: false, vault_to_text: true };

function jsonFilter(indent: bigint | null, sortKeys: boolean): Filter {
  const signature = { indent, sort_keys: sortKeys, ensure_ascii: true, separators: null, preprocess_unsafe: false };
  return defineFilter({ ...signature, ...FIXED_JSON_OPTIONS }, (input, args) => {
    if (!isTruthy(args.allow_nan)) invalid('allow_nan=false is not supported');
    return dumpJson(input, {
      indent: args.indent === null || typeof args.indent === 'string' ? args.indent : expectInteger(args.indent),
      sortKeys: isTruthy(args.sort_keys),
      ensureAscii: isTruthy(args.ensure_ascii),
      separators: args.separators === null ? undefined : separatorPair(args.separators),
    });
  });
}

function separatorPair(separators: Value): [string, string] {
  const [item, key, extra] = iterate(separators);
  if (item === undefined || key === undefined || extra !== undefined) invalid('separators must be two texts');
  return [expectText(item), expectText(key)];
}

function yamlFilter(indent: bigint, flowStyle: false | null): Filter {
  const layout = { indent, width: null, default_flow_style: flowStyle, default_style: null, sort_keys: true };
  return defineFilter({ ...layout, explicit_start: false, explicit_end: false }, (input, args) =>
    dumpYaml(input, {
      indent: expectInteger(args.indent ?? 2n),
      width: expectInteger(args.width ?? 80n),
      flowStyle: args.default_flow_style === null ? null : isTruthy(args.default_flow_style),
      scalarStyle: expectChoice(args.default_style ?? '', ['', "'", '"', '|', '>'], 'default_style'),
      sortKeys: isTruthy(args.sort_keys),
      explicitStart: isTruthy(args.explicit_start),
      explicitEnd: isTruthy(args.explicit_end),
    }),
  );
}

export const serializationFilters: Record<string, Filter> = {
  to_json: jsonFilter(null, false),
  to_nice_json: jsonFilter(4n, true),
  to_yaml: yamlFilter(2n, null),
  to_nice_yaml: yamlFilter(4n, false),
  from_json: simpleFilter((input) =>
    parseJson(input instanceof PyBytes ? input.bytes.toString() : expectText(input, 'the JSON text')),
  ),
  from_yaml: simpleFilter((input) => readYaml(input, parseYaml)),
  from_yaml_all: defineFilter({}, (input, _, { typing }) =>
    input === null && typing === 'native' ? [] : readYaml(input, parseYamlDocuments),
  ),
};
